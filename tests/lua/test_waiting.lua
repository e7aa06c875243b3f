test("tasks wake in the bus's time and order", function()
  local heard, note = diary()
  evq.on("Say", 1, function(args) heard[#heard + 1] = args.line end)
  evq.on_any(evq.ALL, function(_, event) assert(event.name == "Say") end)
  evq.post("Say", 1, { line = "before" }, { at = 10 })
  evq.spawn(function(word, delay)
    heard[#heard + 1] = word
    evq.wait(delay)
    heard[#heard + 1] = evq.now()
    evq.wait(5)
    heard[#heard + 1] = evq.now()
  end, "start", 10)
  evq.post("Say", 1, { line = "after" }, { at = 10 })
  evq.spawn({ phase = "ui" }, function() evq.wait(1); note("ui")() end)
  host.dispatch(100, "play")
  same(heard, { "start", "before", 10, "after", 15 })
  host.dispatch(1, "ui")
  same(heard[6], "ui")
end)

test("wait_for gives the event, or nothing at its timeout", function()
  local heard = {}
  evq.spawn(function()
    for i = 1, 3 do
      local args, event = evq.wait_for("Damage", 7, 50)
      heard[i] = args and { args.amount, event.time } or evq.now()
    end
  end)
  evq.post("Damage", 8, { amount = 1 }, { at = 5 })
  evq.post("Damage", 7, { amount = 2 }, { at = 10 })
  evq.post("Critical", 7, { amount = 3 }, { at = 70 })
  host.dispatch(70)
  same(heard, { { 2, 10 }, 60, { 3, 70 } })
  same({ #evq.pending(), host.listeners() }, { 0, 0 })
end)

test("a task's mistakes reach the hook", function()
  local function stumble() error("late") end
  evq.spawn(function() evq.wait(1); stumble() end)
  evq.spawn(function() coroutine.yield() end)
  evq.spawn(function() table.sort({ 1, 2 }, function() evq.wait(1) end) end)
  evq.spawn(function() evq.wait_for("Dammage", 1) end)
  coroutine.resume(evq.spawn(evq.wait, 1))
  assert(host.dispatch(1))
  contains(host.errors(), "late; stack traceback: test_waiting.lua", "in stumble", "a task yielded", "called from C",
    "did you mean `Damage`")
  refused("only a task can wait", evq.wait, 1)
  same(host.listeners(), 0)
end)

test("a task ends when it is killed or forgotten, and leaves nothing", function()
  local heard, note = diary()
  local function start()
    evq.kill(watch(evq.spawn(function() evq.wait_for("Say", 1, 5); note("killed")() end)))
    watch(evq.spawn({ owner = 2 }, function() evq.wait(5); note("owned")() end))
    watch(evq.spawn(function() evq.wait_for("Say", 2); note("watching")() end))
    watch(evq.spawn(function() evq.kill((coroutine.running())); evq.wait(5); note("itself")() end))
  end
  start()
  evq.forget(2)
  same({ #evq.pending(), host.listeners(), survivors() }, { 0, 0, 0 })
  host.dispatch(10)
  same(heard, {})
end)

test("a task stops at its next wait if its owner was forgotten while it ran", function()
  local heard = {}
  for owner = 1, 3 do
    evq.spawn({ owner = owner }, function()
      if owner == 1 then evq.forget(1) end
      evq.wait(1)
      evq.forget(2)
      evq.wait(1)
      heard[#heard + 1] = owner
    end)
  end
  evq.spawn({ owner = 4 }, function() evq.wait(1); evq.forget(4); evq.wait_for("Say", 9) end)
  host.dispatch(10)
  same({ heard, #evq.pending(), host.listeners() }, { { 3 }, 0, 0 })
end)

test("a load ends the tasks on timers, and wakes none by mistake", function()
  local heard, note = diary()
  local empty = host.save()
  for _ = 1, 200 do
    watch(evq.spawn(function() evq.wait(5); note("stale")() end))
    assert(host.load(empty))
  end
  evq.spawn(function() evq.wait(5); note("fresh")() end)
  host.dispatch(10)
  same(heard, { "fresh" })
  assert(survivors() < 20)
end)

-- Sequences ---------------------------------------------------------------------------------------------------

local function scene(steps)
  evq.define("film", { Scene = { { "step", "string" }, { "count", "i32" } } })
  evq.sequence("film.Scene", steps)
end

test("steps follow their delays, repeat, jump and stop", function()
  local heard = {}
  local function note(args, event) heard[#heard + 1] = args.step .. event.time end
  scene({
    { "a", note, after = 1 },
    { "b", after = 10, function(args, event)
      note(args, event)
      args.count = args.count - 1
      if args.count > 0 then return "b" end
      return "d", 3
    end },
    { "c", note },
    { "d", after = 99, function(args, event) note(args, event); return false end },
    { "e", note },
  })
  evq.post("film.Scene", 1, { count = 2 })
  host.dispatch(1000)
  same(heard, { "a1", "b11", "b21", "d24" })
end)

test("a step waits for its own target's event, another's, or its timeout", function()
  local heard = {}
  local function note(args, event, awaited)
    heard[#heard + 1] = ("%s %s %d %s"):format(args.step, event.target == evq.ALL and "all" or event.target,
      event.time, awaited and awaited.line or "-")
  end
  scene({ { "own", note, wait_for = "Say" }, { "door", note, wait_for = "DoorOpened", target = 9, timeout = 50 } })
  for _, target in ipairs({ 1, 2, evq.ALL }) do evq.post("film.Scene", target) end
  host.dispatch(5)
  evq.resume_target(2)
  evq.forget(9)
  evq.post("Say", 1, { line = "x" }, { at = 10 })
  evq.post("DoorOpened", 8, {}, { at = 15 })
  evq.post("DoorOpened", 9, {}, { at = 20 })
  evq.post("Say", evq.ALL, { line = "y" }, { at = 30 })
  host.dispatch(1000)
  same(heard, { "own 1 10 x", "own all 10 x", "door 1 20 -", "door all 20 -", "own 2 30 y", "door 2 80 -" })
  same(#evq.pending(), 0)
end)

test("one event ends one wait, whatever its bases are", function()
  local heard = {}
  local function note(args, event) heard[#heard + 1] = args.step .. event.time end
  scene({ { "a", note, wait_for = "Critical" }, { "b", note, wait_for = "Damage" }, { "c", note, wait_for = "Critical" } })
  evq.post("film.Scene", 1)
  for time, name in ipairs({ "Damage", "Critical", "Critical", "Damage", "Critical" }) do
    evq.post(name, 1, {}, { at = time })
  end
  host.dispatch(9)
  same(heard, { "a2", "b3", "c5" })
end)

test("a sequence goes on alike after a load or a restore, from any moment", function()
  local heard
  local function note(args, event)
    args.count = args.count + 1
    heard[#heard + 1] = { event.time, args.step, args.count }
  end
  scene({ { "a", note, after = 2 }, { "b", note, wait_for = "Say" }, { "c", note, wait_for = "Say", timeout = 3 } })
  evq.post("film.Scene", 1)
  evq.post("Say", 1, {}, { at = 5 })
  local whole = { { 2, "a", 1 }, { 5, "b", 2 }, { 8, "c", 3 } }
  for now = 0, 8 do
    heard = {}
    host.dispatch(now)
    local rest = {}
    for _, entry in ipairs(whole) do rest[#rest + 1] = entry[1] > now and entry or nil end
    local save, snapshot = host.save(), host.snapshot()
    for _, go_back in ipairs({ function() return host.load(save) end, function() return host.restore(snapshot) end }) do
      heard = {}
      host.dispatch(20)
      same(heard, rest)
      assert(go_back())
    end
  end
end)

test("an error ends one run of a sequence, and no other", function()
  local heard, note = diary()
  scene({ { "never", note("replaced") } })
  scene({ { "open", wait_for = "Say", function(args) assert(args.count > 1, "too few"); return args.count == 2 and "shot" or nil end },
    { "shut", note("shut") } })
  for count = 1, 3 do evq.post("film.Scene", 1, { count = count }) end
  evq.post("Say", 1, {}, { at = 1 })
  host.dispatch(1)
  same(heard, { "shut" })
  contains(host.errors(), "too few", "`film.Scene` has no step `shot`; did you mean `shut`?")
end)

test("a cancel, a forget or a pause reaches a run during its own step", function()
  for _, first in ipairs({ { after = 1 }, { wait_for = "Say" }, { wait_for = "Say", timeout = 1 } }) do
    local heard = {}
    local actions = { evq.forget, evq.cancel_target, evq.pause_target, tostring }
    first[1], first[2] = "act", function(_, event) actions[event.target](event.target) end
    scene({ first, { "go on", after = 1, function(_, event) heard[#heard + 1] = event.target end } })
    for target = 1, #actions do evq.post("film.Scene", target) end
    evq.post("Say", evq.ALL, {}, { after = 1 })
    host.dispatch(evq.now() + 10)
    same(heard, { 4 })
    same(evq.resume_target(3), 1)
    host.dispatch(evq.now() + 10)
    same(heard, { 4, 3 })
    same(#evq.pending(), 0)
  end
end)

test("a step that sends what it waited for, or fails, runs once", function()
  local count = 0
  scene({ { "echo", wait_for = "Say", function() count = count + 1; evq.send("Say", 1); error("hoarse") end } })
  evq.post("film.Scene", 1)
  evq.post("Say", 1, {}, { at = 1 })
  host.dispatch(10)
  same({ count, #evq.pending() }, { 1, 0 })
  contains(host.errors(), "hoarse")
end)

test("only a step that has a timeout can be given another", function()
  scene({ { "a", function() return "b", 5 end }, { "b", print, wait_for = "Say" } })
  evq.post("film.Scene", 1)
  host.dispatch(10)
  contains(host.errors(), "step `b` of sequence `film.Scene` has no `timeout`")
end)

test("a variant that holds nothing keeps it through a step or an answer", function()
  local heard = {}
  local any = { "any", "variant", default = 3 }
  evq.define("film", { Scene = { { "step", "string" }, any }, Cast = { is_query = true, any } })
  evq.sequence("film.Scene", {
    { "a", function(args) heard[1] = args.any; args.any = nil end },
    { "b", function(args) heard[2] = tostring(args.any) end },
  })
  evq.post("film.Scene", 1)
  host.dispatch(0)
  same(heard, { 3, "nil" })
  evq.on("film.Cast", 1, function(args) args.any = nil end)
  evq.on("film.Cast", 1, function() end)
  same(evq.ask("film.Cast", 1), {})
end)

test("a step is not woken by the type that took the number of the one it waits for", function()
  local heard, note = diary()
  evq.define("film", { Scene = { { "step", "string" } } })
  evq.load("a", function() evq.define("a", { Curse = { base = "Damage" } }) end)
  evq.sequence("film.Scene", { { "a", wait_for = "a.Curse", note("a") }, { "b", wait_for = "Damage", note("b") } })
  evq.post("film.Scene", 1)
  host.dispatch(0)
  evq.unload("a")
  evq.define("c", { Heal = { base = "Damage" } })
  evq.send("c.Heal", 1)
  same(heard, {})
end)

test("a step that unloads its mod is the last that the event wakes", function()
  local count = 0
  evq.define("film", { Scene = { { "step", "string" } } })
  evq.load("a", evq.sequence, "film.Scene", { { "a", wait_for = "Say", function() count = count + 1; evq.unload("a") end } })
  for target = 1, 3 do evq.post("film.Scene", target) end
  host.dispatch(0)
  evq.send("Say", evq.ALL)
  same(count, 1)
end)

test("of two events where one derives from the other, only one can be a sequence", function()
  evq.define("film", { A = { { "step", "string" } }, B = { base = "A" }, C = { base = "B" } })
  evq.sequence("film.B", { { "a", print } })
  refused("`film.B` is one", evq.sequence, "film.A", { { "a", print } })
  refused("`film.B` is one", evq.sequence, "film.C", { { "a", print } })
end)

test("bad sequences are refused", function()
  refused("cannot be a sequence", evq.sequence, "Say", { { "a", print } })
  refused("no steps", scene, {})
  refused("a name of its own", scene, { { "a", print }, { "a", print } })
  refused("takes a function", scene, { { "a" } })
  refused("no `wait_for`", scene, { { "a", print, timeout = 1 } })
  refused("both `after` and `wait_for`", scene, { { "a", print, after = 1, wait_for = "Say" } })
  refused("did you mean `wait_for`", scene, { { "a", print, waitfor = "Say" } })
  same(host.listeners(), 0)
end)
