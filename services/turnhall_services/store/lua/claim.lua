-- Leases the work whose turn it is, of that which the worker can do; see shares.lua.
-- Returns {'check', version}, {'run', tournament, first, stop}, or nothing.

local token, worker = ARGV[1], ARGV[2]
local lease_ms, run_ms = tonumber(ARGV[3]), tonumber(ARGV[4])
local most_games, most_parked = tonumber(ARGV[5]), tonumber(ARGV[6])
local abilities, now = ARGV[7], now_ms()

-- The lease is written before the queue is touched: a full Redis refuses only a script's first write.
local function lease(share, item, ...)
  redis.call('HSET', 'th:lease:' .. token, 'worker', worker, 'share', share, ...)
  redis.call('HSET', 'th:lease:' .. token, 'since', now, 'charged', now, 'abilities', abilities,
    'needs', redis.call('HGET', 'th:needs', item))
  redis.call('ZADD', 'th:leases', now + lease_ms, token)
  hold(share, item, 1)
end

local function claim_check(share, version)
  lease(share, version, 'check', version)
  withdraw(share, version)
  return {'check', version}
end

local function claim_run(share, tournament, open)
  local key = 'th:t:' .. tournament
  local state, game_ms, out = unpack(redis.call('HMGET', key, 'state', 'game_ms', 'withdrawn'))
  local range = redis.call('LINDEX', key .. ':queue', 0)
  if state ~= 'running' or not range then return end
  local first, range_stop = string.match(range, '(%d+) (%d+)')
  first, range_stop = tonumber(first), tonumber(range_stop)
  -- A match that was cancelled while it waited.
  if first + 1 == range_stop and redis.call('GETBIT', key .. ':done', first) == 1 then
    redis.call('LPOP', key .. ':queue')
    return claim_run(share, tournament, open)
  end
  if redis.call('SCARD', key .. ':parked') >= most_parked
      and redis.call('HEXISTS', key .. ':begun', first) == 0 then
    return
  end
  local by_time = math.ceil(run_ms / (tonumber(game_ms) or run_ms / 2))
  -- Half of what is left, so that the last games spread over the workers. If they have other work,
  -- that would only start the same bots again for each part.
  local others_wait = pressure(open, share, tournament, 0)
  local part = math.ceil((range_stop - first) / (others_wait and 1 or 2))
  local stop = first + math.min(by_time, most_games, part)
  lease(share, tournament, 'tournament', tournament, 'first', first, 'stop', stop,
    'withdrawn', out or 0)
  if stop < range_stop then
    redis.call('LSET', key .. ':queue', 0, stop .. ' ' .. range_stop)
  else
    redis.call('LPOP', key .. ':queue')
  end
  if redis.call('EXISTS', key .. ':queue') == 0 then withdraw(share, tournament) end
  return {'run', tournament, first, stop}
end

-- redis-py sends a script again if its reply is lost. A second claim would overwrite the first.
local version, tournament, first, stop =
  unpack(redis.call('HMGET', 'th:lease:' .. token, 'check', 'tournament', 'first', 'stop'))
if version then return {'check', version} end
if tournament then return {'run', tournament, tonumber(first), tonumber(stop)} end

while true do
  local open = open_lines(abilities)
  local class = next_class(open)
  if not class then return false end
  local share = class .. ':' .. first_waiting(class, open[class])
  local item = first_waiting(share, open[class])
  local work = (class == 'check' and claim_check or claim_run)(share, item, open)
  if work then return work end
  withdraw(share, item)
end
