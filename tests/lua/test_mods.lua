test("a mod's events have every kind of field, and C sees them", function()
  evq.define("ritual", {
    Element = { enum = { "air", { "earth", 5 }, "water" }, storage = "u8" },
    Ward = { flags = { "salt", "iron", { "both", 3 }, "oak" } },
    Circle = { struct = { { "centre", "Vec3" }, { "radius", "f32", default = 3 } } },
    Cast = { base = "Damage", is_abstract = true, priority = 4, phase = "ui" },
    Summon = {
      base = "Cast", was = "Call",
      { "element", "Element", default = 6 }, { "wards", "Ward", default = 5 }, { "circles", "Circle[]" },
      { "runes", "string[2]", default = { "a" } }, { "any", "variant", default = "x" }, { "rarity", "game.Rarity" },
    },
    Price = { is_query = true, { "gold", "u32" } },
    Peek = { is_local = true, { "at", "ptr" } },
  })
  local heard
  evq.on("Damage", 1, function(args, event) heard = { args.wards, event.name, event.priority, event.phase } end)
  evq.post("ritual.Call", 1, { amount = 2, circles = { {} } })
  contains(host.overhear(0), '"event":"ritual.Summon"', '"amount":2.0,"weapon":"fist","element":"water"',
    '"circles":[{"centre":{"x":0.0,"y":0.0,"z":1.0},"radius":3.0}],"runes":["a",""],"any":"x","rarity":"common"')
  same(heard, { { salt = true, oak = true }, "ritual.Summon", 4, "ui" })
  evq.on("ritual.Price", 1, function(args) args.gold = 7 end)
  same(evq.ask("ritual.Price", 1), { gold = 7 })
  assert(host.post_json('{"event":"ritual.Summon","target":1}'))
  refused("did you mean `ritual.Summon`", evq.post, "Summon", 1)
end)

test("a bad definition changes nothing", function()
  local cycle = {}
  cycle[1] = cycle
  for part, declarations in pairs({
    ["cannot be named `bad name`"] = { ["bad name"] = {} },
    ["`A.x` is declared twice"] = { A = { { "x", "u8" }, { "x", "u8" } } },
    ["`A.amount` is declared twice"] = { A = { base = "Damage", { "amount", "u8" } } },
    ["unknown type `strnig`; did you mean `string`?"] = { A = { { "x", "strnig" } } },
    ["`A.none` would be a flag"] = { A = { flags = { "none", "some" } } },
    ["`A.x` takes a number"] = { A = { { "x", "float", default = "one" } } },
    ["an array is written as"] = { A = { { "x", "u8[-1]" } } },
    ["must have 1 to 1048576 items"] = { A = { { "x", "u8[0]" } } },
    ["past the limit of 1048576 bytes"] = { A = { { "x", "f64[200000]" } } },
    ["`A.x` takes an integer from 0 to 255"] = { A = { { "x", "u8", default = 256 } } },
    ["did you mean `default`"] = { A = { { "x", "u8", defualt = 1 } } },
    ["did you mean `priority`"] = { A = { priorty = 1 } },
    ["did you mean `Damage`"] = { A = { base = "Damag" } },
    ["no phase `later`"] = { A = { phase = "later" } },
    ["must be local"] = { A = { { "x", "ptr" } } },
    ["`S` contains itself"] = { S = { struct = { { "s", "S[]" } } } },
    ["derives from itself"] = { A = { base = "B" }, B = { base = "A" } },
    ["which is an event"] = { A = {}, B = { { "a", "A" } } },
    ["each field of `A` is a table"] = { A = { "x" } },
    ["`A[1][1]` takes a string"] = { A = cycle },
    ["out of range"] = { E = { enum = { { "a", 255 }, "b" }, storage = "u8" } },
    ["needs a name"] = { {} },
  }) do
    declarations.Good = {}
    refused(part, evq.define, "ritual", declarations)
    refused("no event", evq.post, "ritual.Good", 1)
  end
  refused("cannot be named `game`", evq.define, "game", {})
  refused("cannot be named", evq.define, "evq", {})
  evq.on("Say", 1, function() evq.define("late", { A = {} }) end)
  evq.send("Say", 1)
  contains(host.errors(), "handler", "test_mods.lua")
end)

test("a save loads into a later version of the mod", function()
  local fields = { { "mine", "Vec3" }, { "theirs", "game.Vec3" }, { "harm", "Harm" } }
  local vec3 = { struct = { { "tag", "string" } } }
  evq.load("ritual", evq.define, "ritual", { Vec3 = vec3, Call = fields })
  evq.post("ritual.Call", 1, { mine = { tag = "t" }, theirs = { x = 2 }, harm = "ice" })
  local save = host.save()
  evq.unload("ritual")
  evq.define("ritual", {
    Vec3 = vec3,
    Summon = { was = "Call", { "power", "u8", default = 3 }, fields[3], fields[2], { "own", "Vec3", was = "mine" } },
  })
  assert(host.load(save))
  same(evq.pending()[1].args, { power = 3, harm = { ice = true }, theirs = { x = 2, y = 0, z = 1 }, own = { tag = "t" } })
end)

test("defining again is harmless if it is the same, and refused if not", function()
  evq.define("ritual", { Summon = { { "power", "f32", default = 2 } } })
  local handle = evq.post("ritual.Summon", 1)
  evq.define("ritual", { Summon = { { "power", "f32", default = 2 } } })
  refused("already defined", evq.define, "ritual", { Summon = { { "power", "f32", default = 3 } } })
  assert(evq.is_pending(handle))
end)

local function ritual(heard, power)
  evq.define("ritual", { Summon = { { "power", "f32", default = power } } })
  evq.on("ritual.Summon", 1, watch(function(args)
    heard[#heard + 1] = args.power
    evq.on("Say", 1, watch(function() heard[#heard + 1] = "said" end))
  end))
  watch(evq.spawn(evq.wait, 1000))
  return "loaded"
end

test("unloading takes all of a mod, and only that", function()
  local heard, note = diary()
  evq.on("Say", 1, note("game"))
  for power = 1, 3 do
    same(evq.load("ritual", ritual, heard, power), "loaded")
    evq.send("ritual.Summon", 1)
    evq.post("ritual.Summon", 1)
    assert(evq.unload("ritual") and not evq.unload("ritual"))
    evq.send("Say", 1)
    same({ #evq.pending(), host.listeners(), survivors() }, { 0, 1, 0 })
  end
  same(heard, { 1, "game", 2, "game", 3, "game" })
  refused("no event", evq.post, "ritual.Summon", 1)
end)

test("fields keep their own names, however many there are and however often they change", function()
  for round = 1, 3 do
    local fields, args, heard = {}, {}, nil
    for i = 1, 700 do
      local name = "f" .. (i + round) % 700
      fields[i], args[name] = { name, "u16" }, i
    end
    evq.load("wide", function()
      evq.define("wide", { Inner = { struct = fields }, Outer = { { "a", "Inner" }, { "b", "Inner[]" } } })
      evq.on("wide.Outer", 1, function(given) heard = given end)
    end)
    for _ = 1, 2 do evq.send("wide.Outer", 1, { a = args, b = { args } }) end
    same(heard, { a = args, b = { args } })
  end
end)

test("loading again keeps pending events while their types stay the same", function()
  local heard = {}
  evq.load("ritual", ritual, heard, 1)
  evq.post("ritual.Summon", 1, { power = 8 })
  assert(not pcall(evq.load, "ritual", function() evq.on("Say", 1, print); error("half way") end))
  same(host.listeners(), 0)
  evq.load("ritual", ritual, heard, 1)
  host.dispatch(0)
  evq.post("ritual.Summon", 1, { power = 9 })
  evq.load("ritual", ritual, heard, 2)
  evq.post("ritual.Summon", 1)
  host.dispatch(0)
  same(heard, { 8, 2 })
end)

test("a mod that another derives from stays, and one without types can leave from a listener", function()
  evq.load("ritual", ritual, {}, 1)
  evq.load("more", evq.define, "more", { Greater = { base = "ritual.Summon" } })
  refused("`more` needs it", evq.unload, "ritual")
  assert(evq.unload("more") and evq.unload("ritual"))
  evq.load("brief", evq.on, "Say", 1, function()
    evq.unload("brief")
    evq.spawn(evq.wait, 1)
  end)
  evq.send("Say", 1)
  same({ host.listeners(), #evq.pending() }, { 0, 0 })
end)

test("a refused unload removes none of a mod's namespaces", function()
  evq.load("a", function() evq.define("a1", { X = {} }); evq.define("a2", { X = {} }) end)
  evq.load("b", function() evq.define("b", { Y = { base = "a1.X" } }) end)
  local handle = evq.post("a2.X", 1)
  refused("`b` needs it", evq.unload, "a")
  assert(evq.is_pending(handle))
end)

test("asking a large query again and again takes no more memory", function()
  evq.define("big", { Ask = { is_query = true, { "text", "string" }, { "bulk", "u8[200]" } } })
  evq.on("big.Ask", 1, function(args) args.text = "answer" end)
  local sizes = {}
  for round = 1, 2 do
    collectgarbage("stop") -- so that each ask has an address of its own
    for _ = 1, 1000 * round do same(evq.ask("big.Ask", 1).text, "answer") end
    collectgarbage("restart")
    collectgarbage()
    collectgarbage()
    sizes[round] = collectgarbage("count")
  end
  assert(sizes[2] < sizes[1] + 50)
end)
