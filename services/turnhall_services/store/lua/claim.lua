-- Leases the work whose turn it is, of that which the worker can do; see shares.lua.
-- Returns {'check', version}, {'run', tournament, numbers}, or nothing.

local token, worker = ARGV[1], ARGV[2]
local lease_ms, run_ms = tonumber(ARGV[3]), tonumber(ARGV[4])
local most_games, most_parked = tonumber(ARGV[5]), tonumber(ARGV[6])
local abilities, slot_name, warm_bots, now = ARGV[7], ARGV[8], ARGV[9], now_ms()
-- How far into a queue a claim looks for games that suit its slot.
local SPANS_SEEN = 256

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

local function is_begun(key, span)
  return redis.call('HEXISTS', key .. ':begun', first_game(span)) == 1
end

-- A band at the head may stay there to the end, as when its slot has gone. Games that were begun,
-- or queued by themselves, mustn't wait for that.
local function bring_forward(key, waiting)
  for index, span in ipairs(waiting) do
    if not span.games or is_begun(key, span) then
      return table.insert(waiting, 1, table.remove(waiting, index))
    end
  end
end

local function pace_of(game_ms, others_wait)
  return {
    game_ms = game_ms,
    most = math.min(most_games, math.ceil(run_ms / (game_ms or run_ms / 2))),
    limit = most_games,
    -- Half of what is left, so that the last games spread over the workers. If they have other
    -- work, that would only start the same bots again for each part.
    parts = others_wait and 1 or 2,
  }
end

local function claim_run(share, tournament, open)
  local key = 'th:t:' .. tournament
  local queue = key .. ':queue'
  local state, game_ms, out = unpack(redis.call('HMGET', key, 'state', 'game_ms', 'withdrawn'))
  local head = redis.call('LINDEX', queue, 0)
  if state ~= 'running' or not head then return end
  head = read_span(head)
  -- A match that was cancelled while it waited.
  if size_of(head) == 1 and redis.call('GETBIT', key .. ':done', first_game(head)) == 1 then
    redis.call('LPOP', queue)
    return claim_run(share, tournament, open)
  end

  local pace = pace_of(tonumber(game_ms), pressure(open, share, tournament, 0))
  local waiting = {head}
  if head.step or (head.bots and size_of(head) <= pace.most) then
    for _, text in ipairs(redis.call('LRANGE', queue, 1, SPANS_SEEN - 1)) do
      table.insert(waiting, read_span(text))
    end
  end
  if head.step then bring_forward(key, waiting) end
  local seen, is_urgent = #waiting, is_begun(key, waiting[1])
  if redis.call('SCARD', key .. ':parked') >= most_parked and not is_urgent then return end
  local slot = cjson.decode(warm_bots)[tournament] or {bots = {}, room = 0}
  slot.name = slot_name
  local run = choose_games(waiting, slot, pace, is_urgent)

  local texts = {}
  for index, span in ipairs(run) do texts[index] = span_text(span) end
  lease(share, tournament, 'tournament', tournament, 'first', run[1].first, 'stop', run[#run].stop,
    'spans', table.concat(texts, '\n'), 'withdrawn', out or 0)
  redis.call('LTRIM', queue, seen, -1)
  texts = {}
  for index, span in ipairs(waiting) do texts[#waiting + 1 - index] = span_text(span) end
  if #waiting > 0 then redis.call('LPUSH', queue, unpack(texts)) end
  if redis.call('EXISTS', queue) == 0 then withdraw(share, tournament) end
  return {'run', tournament, numbers_of(run)}
end

-- redis-py sends a script again if its reply is lost. A second claim would overwrite the first.
local version, tournament = unpack(redis.call('HMGET', 'th:lease:' .. token, 'check', 'tournament'))
if version then return {'check', version} end
if tournament then return {'run', tournament, numbers_of(leased_spans('th:lease:' .. token))} end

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
