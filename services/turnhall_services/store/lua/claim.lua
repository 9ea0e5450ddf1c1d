-- Leases work from whichever tournament was served longest ago.
-- Returns {'check', version}, {'run', tournament, first, stop}, or nothing.

local token, worker = ARGV[1], ARGV[2]
local lease_ms, run_ms = tonumber(ARGV[3]), tonumber(ARGV[4])
local most_games, most_parked = tonumber(ARGV[5]), tonumber(ARGV[6])
local now = now_ms()

-- The lease is written before the queue is touched: a full Redis refuses only a script's first write.
local function lease(name, ...)
  redis.call('HSET', 'th:lease:' .. token, 'worker', worker, ...)
  redis.call('ZADD', 'th:leases', now + lease_ms, token)
  redis.call('ZADD', 'th:runnable', now, name)
  redis.call('SET', 'th:served', name)
end

local function claim_check()
  local version = redis.call('LINDEX', 'th:checks', 0)
  if not version then return end
  lease('checks', 'check', version)
  redis.call('LPOP', 'th:checks')
  return {'check', version}
end

local function claim_run(tournament)
  local key = 'th:t:' .. tournament
  local state, game_ms = unpack(redis.call('HMGET', key, 'state', 'game_ms'))
  local range = redis.call('LINDEX', key .. ':queue', 0)
  if state ~= 'running' or not range then return end
  local first, range_stop = string.match(range, '(%d+) (%d+)')
  first, range_stop = tonumber(first), tonumber(range_stop)
  if redis.call('SCARD', key .. ':parked') >= most_parked
      and redis.call('HEXISTS', key .. ':begun', first) == 0 then
    return
  end
  -- Never more than half of what is left, so that the last games spread over the workers.
  local by_time = math.ceil(run_ms / (tonumber(game_ms) or run_ms / 2))
  local stop = first + math.min(by_time, most_games, math.ceil((range_stop - first) / 2))
  lease(tournament, 'tournament', tournament, 'first', first, 'stop', stop)
  if stop < range_stop then
    redis.call('LSET', key .. ':queue', 0, stop .. ' ' .. range_stop)
  else
    redis.call('LPOP', key .. ':queue')
  end
  return {'run', tournament, first, stop}
end

-- redis-py sends a script again if its reply is lost. A second claim would overwrite the first.
local version, tournament, first, stop =
  unpack(redis.call('HMGET', 'th:lease:' .. token, 'check', 'tournament', 'first', 'stop'))
if version then return {'check', version} end
if tournament then return {'run', tournament, tonumber(first), tonumber(stop)} end

local function is_friendly(name)
  return name ~= 'checks' and redis.call('EXISTS', 'th:t:' .. name .. ':blocks') == 0
end

-- Anyone can start friendly matches by the hundred, so together they get every other turn at most.
local function next_in_line()
  local oldest = redis.call('ZRANGE', 'th:runnable', 0, 0)[1]
  if oldest and is_friendly(oldest) and is_friendly(redis.call('GET', 'th:served') or 'checks') then
    for _, name in ipairs(redis.call('ZRANGE', 'th:runnable', 1, -1)) do
      if not is_friendly(name) then return name end
    end
  end
  return oldest
end

while true do
  local name = next_in_line()
  if not name then return false end
  local work
  if name == 'checks' then work = claim_check() else work = claim_run(name) end
  if work then return work end
  redis.call('ZREM', 'th:runnable', name)
end
