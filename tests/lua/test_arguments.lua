local function echo(name, args)
  local heard
  evq.on(name, 1, function(given) heard = given end, { once = true })
  evq.post(name, 1, args)
  collectgarbage()
  host.dispatch(evq.now())
  return heard
end

test("arguments of every kind are plain tables, and C sees the same", function()
  local args = {
    yes = true, a = -128, b = -32768, c = -2147483648, d = -5, e = 255, f = 65535, g = 4294967295, h = 6, i = 0.5,
    j = 0.1, text = "caf\195\169", any = 2.5, rarity = "rare", harm = { fire = true, poison = true },
    at = { x = 1, y = 2, z = 3 }, code = { 1, 2, 3 }, drops = { { count = 2, rarity = "rare", name = "gem" } },
    values = { 1, nil, "x", false, n = 5 },
  }
  same(echo("Everything", args), args)
  evq.post("Everything", 1, args)
  contains(host.overhear(0), '"g":4294967295', '"harm":["fire","poison"]', '"values":[1,null,"x",false,null]',
    '"drops":[{"count":2,"rarity":"rare","name":"gem"}]')
  same(echo("Large", { samples = { 1, 2 } }).samples[100], 0)
  same({ echo("Pointer", { address = host.pointer }), echo("Pointer") }, { { address = host.pointer }, {} })
end)

test("what is left out takes its default", function()
  local heard = echo("Everything", { title = "old", at = { y = 2 }, code = { 9 }, drops = { {} }, rarity = 1 })
  same({ heard.text, heard.at, heard.code, heard.drops, heard.rarity, heard.harm, heard.values },
    { "old", { x = 5, y = 2, z = 1 }, { 9, 0, 0 }, { { count = 1, rarity = "common", name = "" } }, "rare", {}, {} })
  for _, harm in ipairs({ "burns", 3, { "ice", "fire" }, { burns = true, poison = false } }) do
    same(echo("Everything", { harm = harm }).harm, { fire = true, ice = true })
  end
end)

test("an error names the argument", function()
  local cycle, list = {}, {}
  cycle.at, list[1] = cycle, list
  for part, args in pairs({
    ["`Everything` has no argument `txet`; did you mean `text`?"] = { txet = "" },
    ["`Everything.drops[2]` has no member `cuont`; did you mean `count`?"] = { drops = { {}, { cuont = 1 } } },
    ["`Everything.drops[1].count` takes an integer from 0 to 65535, not 70000"] = { drops = { { count = 70000 } } },
    ["`Everything.e` takes an integer from 0 to 255, not -1"] = { e = -1 },
    ["not 1.5"] = { c = 1.5 },
    ["`Everything.c` takes an integer"] = { c = "1" },
    ["`Everything.i` takes a number that fits f32"] = { i = 1e39 },
    ["`Everything.text` takes a string, not 1"] = { text = 1 },
    ["`Everything.text` takes a string with no zero byte"] = { text = "a\0b" },
    ["`Everything.yes` takes true or false"] = { yes = 1 },
    ["not a function"] = { any = print },
    ["did you mean `rare`"] = { rarity = "raer" },
    ["a member of `Rarity`"] = { rarity = 2 },
    ["did you mean `poison`"] = { harm = { "posion" } },
    ["takes flags as"] = { harm = { fire = 1 } },
    ["`Everything.at` takes a table, not a number"] = { at = 1 },
    ["takes each member by its name"] = { at = { 1, 2 } },
    ["holds 3 items, not 4"] = { code = { 1, 2, 3, 4 } },
    ["no gaps"] = { drops = { [2] = {} } },
    ["whose keys are 1, 2, 3"] = { drops = { count = 1 } },
    ["past the limit of 512 MiB"] = { values = { n = 2 ^ 30 } },
    ["`Everything.at` is a table that contains itself"] = cycle,
    ["`Everything.values[1]` is a table that contains itself"] = { values = list },
    ["`Everything.drops[1]` is a table that contains itself"] = { drops = list },
  }) do
    refused(part, evq.post, "Everything", 1, args)
  end
  same(#evq.pending(), 0)
end)

test("an error has the script's line", function()
  local _, message = pcall(function() evq.post("Damage", 1, { amuont = 1 }) end)
  contains(message, ("test_arguments.lua:%d: `Damage`"):format(debug.getinfo(1, "l").currentline - 1))
end)

test("a listener cannot pull a string from under a send", function()
  local args, heard = { line = ("x"):rep(100) .. "y" }, nil
  evq.on("Say", 1, function(copy) copy.line, args.line = nil, nil; collectgarbage() end)
  evq.on("Say", 1, function(copy) heard = copy.line end)
  evq.send("Say", 1, args)
  same(heard, ("x"):rep(100) .. "y")
end)

test("64 bits are never rounded", function()
  local seen = {}
  evq.on("Everything", 1, function(args) seen[#seen + 1] = args end)
  evq.on("Say", evq.ALL, function(_, event) seen[#seen + 1] = event.target end)
  host.post_json('{"event":"Say","target":9007199254740993}')
  host.post_json('{"event":"Say","target":9007199254740992}')
  host.post_json('{"event":"Say","target":9007199254740993}')
  host.post_json('{"event":"Everything","target":1,"args":{"d":-9007199254740993,"h":18446744073709551613}}')
  host.dispatch(0)
  assert(seen[1] ~= seen[2] and seen[1] == seen[3] and ({ [seen[1]] = true })[seen[3]])
  same(tostring(seen[1]), "9007199254740993")

  evq.post("Everything", seen[1], { d = seen[4].d, h = seen[4].h, any = seen[1] })
  contains(host.overhear(0), '"target":9007199254740993', '"d":-9007199254740993', '"h":18446744073709551613',
    '"any":9007199254740993')
  refused("may have been rounded", evq.post, "Say", 2 ^ 53)
  refused("may have been rounded", evq.cancel, 2 ^ 60)
  refused("may have been rounded", evq.post, "Everything", 1, { d = -2 ^ 53 })
  if not jit then return end
  refused("not -1", evq.post, "Say", -1)
  evq.post("Everything", loadstring("return 0xfffffffffffffffeULL, { d = -5LL }")())
  contains(host.overhear(0), '"target":18446744073709551614', '"d":-5')
end)
