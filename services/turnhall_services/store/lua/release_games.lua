-- Queues those of a ladder's scheduled games that its games_per_hour has made due.
-- Returns how many more are due, but not yet scheduled.

local tournament, now, per_hour = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local key, interval = 'th:t:' .. tournament, 3600000 / per_hour
-- A game can be this late while the sweep comes round and a slot ends its run. Any more is a pause
-- or an outage, and that time is not made up for.
local SLACK_MS = 4000

local state, released, due = unpack(redis.call('HMGET', key, 'state', 'released', 'due_ms'))
if state ~= 'running' then return 0 end
released, due = tonumber(released) or 0, tonumber(due) or now

local function set_due(ms)
  redis.call('HSET', key, 'due_ms', string.format('%.3f', ms))
end

-- Games must not pile up while no slot takes them. One that gave its slot up doesn't count.
local stop = (redis.call('LINDEX', key .. ':queue', -1) or ''):match(' (%d+)')
if tonumber(stop) == released and redis.call('HEXISTS', key .. ':begun', stop - 1) == 0 then
  if now + interval - due > SLACK_MS then set_due(now + interval) end
  return 0
end

if now < due then return 0 end
if now - due > SLACK_MS then due = now end
local wanted = math.floor((now - due) / interval) + 1
local last = redis.call('LINDEX', key .. ':blocks', -1)
last = last and cmsgpack.unpack(last)
local count = math.min(wanted, (last and last.first + last.count or 0) - released)
if count > 0 then
  set_due(due + count * interval)
  redis.call('HSET', key, 'released', released + count)
  redis.call('RPUSH', key .. ':queue', released .. ' ' .. released + count)
  offer_games(tournament)
end
return wanted - count
