-- Put before every script, after shares.lua: returning games to their queue.

-- Games that have been begun go first, so that pairs are completed and people kept waiting least.
local function requeue(tournament, first, stop)
  redis.call('LPUSH', 'th:t:' .. tournament .. ':queue', first .. ' ' .. stop)
  offer_games(tournament)
end

-- The id of the match that is, or is next to be, played as this game. See store/ids.py.
local function current_match(tournament, number)
  local take = redis.call('HGET', 'th:t:' .. tournament .. ':takes', number)
  local rematch = redis.call('HGET', 'th:t:' .. tournament .. ':begun', number) or '0'
  return tournament .. '-' .. number .. (take and 'c' .. take or '')
    .. (rematch == '0' and '' or 'r' .. rematch)
end

-- Requeues a lease's unfinished games from number `from` on, and returns the lowest of them.
local function give_back(lease, from)
  local tournament, stop = unpack(redis.call('HMGET', lease, 'tournament', 'stop'))
  local done = 'th:t:' .. tournament .. ':done'
  local lowest, range_stop
  for number = tonumber(stop) - 1, from - 1, -1 do
    if number >= from and redis.call('GETBIT', done, number) == 0
        and redis.call('HEXISTS', lease, 'off:' .. number) == 0 then
      lowest, range_stop = number, range_stop or number + 1
    elseif range_stop then
      requeue(tournament, lowest, range_stop)
      range_stop = nil
    end
  end
  return lowest
end
