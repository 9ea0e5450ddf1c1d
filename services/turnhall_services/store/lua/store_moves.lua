-- Stores batches of moves that the referee has ruled on, and counts each game that ends.
-- After the lease and the time, each batch is three arguments: a Write (matches.py) as JSON, its
-- moves, and its result. Returns one word for each batch.

local lease, now = ARGV[1] ~= '' and 'th:lease:' .. ARGV[1], ARGV[2]

-- While a backup is read, it must be told what is new in a set or hash. See store/snapshot.py.
local has_journal = redis.call('EXISTS', 'th:journal') == 1

-- `member` is a string: joining a number to one would round it.
local function add(command, key, member, ...)
  local added = redis.call(command, key, member, ...)
  if has_journal and added == 1 then redis.call('RPUSH', 'th:journal', key .. ' ' .. member) end
  return added
end

local function is_repeat(key, fingerprint)
  return is_packed(key, fingerprint) or add('SADD', key, string.format('%.0f', fingerprint)) == 0
end

local leased_tournament, leased = lease and redis.call('HGET', lease, 'tournament'), {}
for _, number in ipairs(leased_tournament and numbers_of(leased_spans(lease)) or {}) do
  leased[number] = true
end

local function is_leased(write)
  return leased_tournament == write.tournament and leased[write.number]
    and redis.call('HEXISTS', lease, 'off:' .. write.number) == 0
end

local function refusal(write, key, match)
  if redis.call('GETBIT', key .. ':done', write.number) == 1 then return 'over' end
  local rematch = tonumber(redis.call('HGET', key .. ':begun', write.number)) or 0
  if write.rematch < rematch then return 'over' end
  -- With no state, it is a friendly match that has expired.
  local state, has_takes, revision =
    unpack(redis.call('HMGET', key, 'state', 'has_takes', 'revision'))
  local take = has_takes and redis.call('HGET', key .. ':takes', write.number) or 0
  if tonumber(take) ~= (write.take or 0) then return 'over' end
  if state ~= 'running' and state ~= 'paused' then return 'cancelled' end
  if lease and not is_leased(write) then return 'lease_lost' end
  local count = tonumber(redis.call('HGET', match, 'count')) or 0
  if write.rematch > rematch or write.after ~= count then return 'stale' end
  if write.revision and write.revision ~= tonumber(revision) then return 'stale' end
end

-- The lease's holder has no more to do with this game, so ending the lease must not requeue it.
local function leave_lease(write)
  if lease then redis.call('HSET', lease, 'off:' .. write.number, 1) end
end

local function unpark(write, key, match, id)
  if redis.call('SREM', key .. ':parked', id) == 0 then return end
  local turns = redis.call('HGET', match, 'remote')
  if turns then redis.call('ZREM', turns, id) end
  redis.call('HDEL', match, 'remote', 'delivered')
  redis.call('ZREM', 'th:move-deadlines', id)
  offer_games(write.tournament)
end

local function go_on(write, key, match, id, moves)
  redis.call('RPUSH', match .. ':log', moves)
  redis.call('HSET', match, 'count', write.count, 'scores', write.scores, 'since', now)
  redis.call('HSET', key .. ':begun', write.number, write.rematch)
  redis.call('ZADD', 'th:live', now, id)
  if write.lag then redis.call('HSET', match, 'lag:' .. write.lag[1], write.lag[2]) end
  unpark(write, key, match, id)
  if write.deadline_ms then
    leave_lease(write)
    redis.call('SADD', key .. ':parked', id)
    redis.call('ZADD', 'th:move-deadlines', write.deadline_ms, id)
    if write.turns_key then
      redis.call('HSET', match, 'remote', write.turns_key)
      redis.call('ZADD', write.turns_key, write.number, id)
      redis.call('PUBLISH', 'th:signal:' .. write.turns_key, '')
    end
  elseif not lease then
    requeue(write.tournament, write.number)
  end
end

-- Adds 1 if the game repeats one of its tournament; and if it completes a deal, 2 if the deal
-- repeats one of its tournament, and 4 if it repeats one of any rated tournament.
local function repeat_flags(ending, key, rated)
  local flags = is_repeat(key .. ':seen-games', ending.fingerprint) and 1 or 0
  local earlier = redis.call('HGET', key .. ':deals', ending.deal) or '0 0'
  local games, sum = string.match(earlier, '(%d+) (%d+)')
  games, sum = games + 1, sum + ending.fingerprint
  if games < ending.deal_size then
    redis.call('HSET', key .. ':deals', ending.deal, string.format('%d %.0f', games, sum))
    return flags
  end
  redis.call('HDEL', key .. ':deals', ending.deal)
  if is_repeat(key .. ':seen-deals', sum) then return flags + 6 end
  if rated and is_repeat('th:ruleset:' .. rated .. ':seen-deals', sum) then return flags + 4 end
  return flags
end

local function expire_friendly(key, keep_ms)
  redis.call('DEL', key .. ':failures')
  for _, part in ipairs({'', ':document', ':done', ':records'}) do
    redis.call('PEXPIRE', key .. part, string.format('%.0f', keep_ms))
  end
end

local function count(write, key, result)
  local ending, rated = write.ending, redis.call('HGET', key, 'rated')
  redis.call('SETBIT', key .. ':done', write.number, 1)
  redis.call('HDEL', key .. ':begun', write.number)
  if ending.is_dropped then
    redis.call('HDEL', key .. ':deals', ending.deal)
    return redis.call('HINCRBY', key, 'dropped', 1)
  end
  redis.call('HINCRBY', 'th:stats', 'games', 1)
  for _, cause in ipairs(ending.forfeits) do
    redis.call('HINCRBY', 'th:stats', 'forfeits:' .. cause, 1)
  end
  if result == '' then return expire_friendly(key, ending.keep_ms) end
  result = string.char(repeat_flags(ending, key, rated)) .. result
  redis.call('RPUSH', key .. ':results', result)
  for _, entrant in ipairs(ending.entrants) do
    redis.call('RPUSH', key .. ':by:' .. entrant, result)
  end
  if rated then redis.call('HINCRBY', 'th:ruleset-games', rated, 1) end
end

local function finish(write, key, match, id, record, result)
  add('HSET', key .. ':records', write.game, record)
  if redis.call('ZREM', 'th:live', id) == 1 then
    unpark(write, key, match, id)
    redis.call('DEL', match, match .. ':log')
  end
  if write.ending.play_again then
    leave_lease(write)
    redis.call('HSET', key .. ':begun', write.number, write.rematch + 1)
    requeue(write.tournament, write.number)
  else
    count(write, key, result)
  end
end

local outcomes = {}
for i = 3, #ARGV, 3 do
  local write = cjson.decode(ARGV[i])
  local key, id = 'th:t:' .. write.tournament, write.tournament .. '-' .. write.game
  local match = 'th:m:' .. id
  local outcome = refusal(write, key, match)
  if not outcome then
    if write.ending then
      finish(write, key, match, id, ARGV[i + 1], ARGV[i + 2])
    else
      go_on(write, key, match, id, ARGV[i + 1])
    end
    outcome = redis.call('PUBLISH', 'th:signal:match:' .. id, '') > 0 and 'watched' or 'stored'
    for _, turns in ipairs(write.remotes or {}) do
      redis.call('PUBLISH', 'th:signal:' .. turns, '')
    end
  end
  outcomes[#outcomes + 1] = outcome
end
return outcomes
