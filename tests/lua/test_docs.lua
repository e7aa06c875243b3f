local function read(path)
  local file = assert(io.open(path))
  local text = file:read("*a")
  file:close()
  return text
end

local page = read(host.folder .. "/../../docs/scripting.md")

local function block_with(part)
  for block in page:gmatch("```lua\n(.-)```") do
    if block:find(part, 1, true) then return assert(load(block, "@scripting.md")) end
  end
end

test("every example runs", function()
  local count = 0
  for block in page:gmatch("```lua\n(.-)```") do
    count = count + 1
    local quiet = setmetatable({ print = function() end, loadfile = function() return function() end end }, { __index = _G })
    evq.load("example", assert(load(block, "@scripting.md", "t", quiet)))
    evq.post("Damage", 7, { amount = 60 })
    evq.post("DoorOpened", 3, {}, { after = 10 })
    host.dispatch(evq.now() + 10000)
    evq.unload("example")
  end
  assert(count > 5)
end)

test("the cutscene goes on after a load, as the page says", function()
  local lines = {}
  evq.on("Say", evq.ALL, function(args, event) lines[#lines + 1] = event.time .. " " .. args.line .. "\n" end)
  local mod = block_with("evq.sequence(")
  evq.load("crypt", mod)
  evq.post("DoorOpened", 3)
  host.dispatch(1500)
  local save = host.save()
  evq.unload("crypt")
  evq.load("crypt", mod)
  assert(host.load(save))
  host.dispatch(20000)
  contains(page, "```text\n" .. table.concat(lines) .. "```")
end)

test("the annotations and the page have the whole library", function()
  local text, declared = read("annotations.lua"), {}
  assert(load(text, "@annotations.lua", "t", declared))()
  for name, value in pairs(evq) do
    assert(declared.evq[name] or text:find("---@field " .. name, 1, true), name)
    assert(page:find("evq." .. name .. (type(value) == "function" and "(" or ""), 1, true), name)
  end
  for name in pairs(declared.evq) do assert(evq[name], name) end
  contains(text, "--- A place. \\@field and a second line stay text.\n", "---@field public drops game.types.Loot[]\n",
    '---@overload fun(name: "Damage"|"game.Damage", target: integer, args?: game.Damage.given, when?: evq.When)')
end)
