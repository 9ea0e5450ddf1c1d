-- Put before every script, after shares.lua and spans.lua: returning games to their queue.

-- Games that have been begun go first, so that pairs are completed and people kept waiting least.
local function requeue(tournament, number)
  redis.call('LPUSH', 'th:t:' .. tournament .. ':queue', number .. ' ' .. number + 1)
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
  local tournament = redis.call('HGET', lease, 'tournament')
  local function is_unfinished(number)
    return number >= from and redis.call('GETBIT', 'th:t:' .. tournament .. ':done', number) == 0
      and redis.call('HEXISTS', lease, 'off:' .. number) == 0
  end
  local spans, lowest = leased_spans(lease), nil
  for index = #spans, 1, -1 do
    local unfinished = stretches(spans[index], is_unfinished)
    for part = #unfinished, 1, -1 do
      redis.call('LPUSH', 'th:t:' .. tournament .. ':queue', span_text(unfinished[part]))
      lowest = unfinished[part].first
    end
  end
  if lowest then offer_games(tournament) end
  return lowest
end
