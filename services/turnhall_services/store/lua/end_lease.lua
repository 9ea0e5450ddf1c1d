-- Ends a lease and requeues what is unfinished. `how` is 'released', 'failed' or 'expired'.
-- Returns {tournament, match or version, times that it has failed at this same point, needs},
-- or nothing.

local token, how, game_ms = ARGV[1], ARGV[2], tonumber(ARGV[3])
local overloaded_games = tonumber(ARGV[4])
local lease = 'th:lease:' .. token

local expiry = tonumber(redis.call('ZSCORE', 'th:leases', token))
if not expiry or (how == 'expired' and expiry > now_ms()) then return false end
redis.call('ZREM', 'th:leases', token)
if how == 'expired' then redis.call('HINCRBY', 'th:stats', 'lease_expiries', 1) end

-- Counted apart, since the two kinds are given up on after different numbers.
local kind = how == 'expired' and ':expired' or ''

local needs = redis.call('HGET', lease, 'needs') or ''

local function end_check(share, version)
  offer_check(share, version, needs)
  if how == 'released' then return {'', version, 0} end
  return {'', version, redis.call('HINCRBY', 'th:check-failures', version .. kind, 1)}
end

local function end_run(tournament, first)
  local key = 'th:t:' .. tournament
  local state = redis.call('HGET', key, 'state')
  if state and game_ms > 0 then redis.call('HSET', key, 'game_ms', game_ms) end
  if state and overloaded_games > 0 then
    redis.call('HINCRBY', key, 'overloaded_games', overloaded_games)
    redis.call('HSET', key, 'overloaded_ms', now_ms())
  end
  if state ~= 'running' and state ~= 'paused' then return {tournament, '', 0} end
  local number = give_back(lease, first)
  if not number or how == 'released' then return {tournament, '', 0} end
  local match = current_match(tournament, number)
  local point = match .. ':' .. (redis.call('HGET', 'th:m:' .. match, 'count') or 0)
  return {tournament, match, redis.call('HINCRBY', key .. ':failures', point .. kind, 1)}
end

local share, version, tournament, first =
  unpack(redis.call('HMGET', lease, 'share', 'check', 'tournament', 'first'))
charge(lease)
hold(share, version or tournament, -1)
local ended = version and end_check(share, version) or end_run(tournament, tonumber(first))
redis.call('DEL', lease)
table.insert(ended, needs)
return ended
