-- A flying saucer that comes with the third wave.
--
-- It keeps nothing in Lua variables. All that it knows is in its body and its pending events, so quick-save and
-- rewind work at any moment, even in the middle of its entrance.

local SECOND = 1000000
local SPEED = 110

local PICTURE = [[
       #######
      ##ooooo##
     ##ooooooo##
  #################
 ###################
##o###o###o###o###o##
 ###################
    ###   #   ###
   ##    ###    ##
]]

evq.define("boss", {
  Entrance = { { "step", "string" } },
  Turn = { { "speed", "f32" } },
  Drop = {},
  Defeated = {},
})

local function say(text) evq.post("Notice", evq.ALL, { text = text }) end
local function move(boss, x, y) evq.send("Move", boss, { velocity = { x = x, y = y } }) end
local function body_of(boss) return evq.ask("Inspect", boss).body end

local function is_pending(name, target)
  for _, pending in ipairs(evq.pending(target)) do
    if pending.event.name == name then return true end
  end
  return false
end

-- The entrance ----------------------------------------------------------------------------------------------

evq.on("Wave", evq.ALL, function(wave)
  if wave.number ~= 3 then return end
  local body = { kind = "custom", at = { x = 320, y = -58 }, radius = 53, health = 15 }
  local boss = evq.ask("Create", evq.ALL, { body = body }).id
  if boss ~= 0 then evq.post("boss.Entrance", boss) end
end)

evq.sequence("boss.Entrance", {
  { "warn", function() say("Something big is coming") end },
  { "descend", after = 1.5 * SECOND, function(_, event) move(event.target, 0, 100) end },
  { "hover", after = 2 * SECOND, function(_, event)
    move(event.target, 0, 0)
    say("These are MY rocks!")
  end },
  { "attack", after = 1.5 * SECOND, function(_, event)
    move(event.target, SPEED, 0)
    evq.post("boss.Turn", event.target, { speed = -SPEED }, { after = 2 * SECOND })
    evq.post("boss.Drop", event.target, {}, { every = SECOND })
  end },
})

-- The fight. When the body goes, the game cancels what is pending for it. -----------------------------------

evq.on("boss.Turn", evq.ALL, function(turn, event)
  move(event.target, turn.speed, 0)
  evq.post("boss.Turn", event.target, { speed = -turn.speed }, { after = 4 * SECOND })
end)

evq.on("boss.Drop", evq.ALL, function(_, event)
  local at = body_of(event.target).at
  local rock = { kind = "rock", at = { x = at.x, y = at.y + 40 }, velocity = { y = 260 }, radius = 12 }
  evq.post("Spawn", evq.ALL, { body = rock })
end)

evq.on("Damage", evq.ALL, function(hit, event)
  if is_pending("boss.Entrance", event.target) then return evq.CONSUME end
  if is_pending("boss.Drop", event.target) and body_of(event.target).health <= hit.amount then
    evq.post("boss.Defeated", evq.ALL)
  end
end, { order = -1 })

evq.on("boss.Defeated", evq.ALL, function()
  evq.post("Score", evq.ALL, { points = 1000 })
  say("The saucer is down!")
end)

evq.on("Look", evq.ALL, function(look, event)
  local is_entering = is_pending("boss.Entrance", event.target)
  if not is_entering and not is_pending("boss.Drop", event.target) then return end
  look.picture = PICTURE
  look.colour = body_of(event.target).health > 5 and 0xb06cff or 0xff5064
end)
