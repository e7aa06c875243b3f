-- What every test script has.

tests = {}
function test(name, body) tests[#tests + 1] = { name = name, body = body } end

local function show(value)
  if type(value) == "number" then return ("%.17g"):format(value) end
  if type(value) ~= "table" then return type(value) == "string" and ("%q"):format(value) or tostring(value) end
  local parts = {}
  for key, item in pairs(value) do parts[#parts + 1] = tostring(key) .. "=" .. show(item) end
  table.sort(parts)
  return "{" .. table.concat(parts, ", ") .. "}"
end

function same(actual, expected)
  if show(actual) ~= show(expected) then error(show(actual) .. " is not " .. show(expected), 2) end
end

local function check_parts(text, ...)
  for _, part in ipairs({ ... }) do
    if not text:find(part, 1, true) then error(("%q does not contain %q"):format(text, part), 3) end
  end
end

function contains(text, ...) check_parts(text, ...) end

-- That a call raises an error with this text, at a line of a script.
function refused(part, call, ...)
  local ok, message = pcall(call, ...)
  if ok then error("not refused: " .. part, 2) end
  check_parts(message, part, ".lua:")
  host.errors()
end

-- A list, and a function that makes listeners which add a word to it.
function diary()
  local heard = {}
  return heard, function(word) return function() heard[#heard + 1] = word end end
end

-- `watch` notes a value and returns it. `survivors` counts those that the collector has had to keep.
local watched = setmetatable({}, { __mode = "k" })
function watch(value)
  watched[value] = true
  return value
end

function survivors()
  collectgarbage()
  collectgarbage()
  local count = 0
  for _ in pairs(watched) do count = count + 1 end
  return count
end

if jit then jit.off() end -- a compiled trace keeps its constants alive
