-- Put before every script. The key names are those of keys.py.
--
-- How the slots are shared: by class of work, then by owner, then among the owner's own events.
-- A share is "CLASS:OWNER", and an item is an event's id or a version to check.
-- Items with the same needs, such as "game:dots rustc sandbox", wait in a line of their own, and a
-- worker sees only the lines whose needs it meets. Every step is a look at the head of each line,
-- so none grows with how much is waiting in them.

-- In the order that wins a tie. A slot's time costs a class this much, so a tournament gets three
-- times the slots of all experiments together.
local CLASSES = {'check', 'tournament', 'friendly', 'experiment'}
local COST = {check = 1, tournament = 1, friendly = 3, experiment = 3}
-- A slot that a class holds counts as this much use to come. So a large hall is shared by slots,
-- and one with fewer slots than classes by turns.
local HORIZON_MS = 5000
-- How far a class must be ahead before its games are interrupted. It sets the length of a turn.
local MARGIN_MS = 6000
-- The most credit that a class can save up. It is above the margin, so new work starts at once.
local CREDIT_MS = 9000
-- How long an owner or an event keeps its only slot while another of its class has none.
local TURN_MS = 2000
-- A lease is renewed each second, so a longer gap was an outage, and is not its class's doing.
local MAX_CHARGE_MS = 10000

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function held(path)
  return tonumber(redis.call('HGET', 'th:held', path)) or 0
end

local function used(class)
  return tonumber(redis.call('HGET', 'th:used', class)) or 0
end

local function line_key(path, needs)
  return 'th:waiting:' .. path .. '/' .. needs
end

local function meets(abilities, needs)
  for need in needs:gmatch('%S+') do
    if not (' ' .. abilities .. ' '):find(' ' .. need .. ' ', 1, true) then return false end
  end
  return true
end

-- For each class with work that a worker can do, the needs of those lines. '*' meets all needs.
local function open_lines(abilities)
  local open = {}
  for _, class in ipairs(CLASSES) do
    for _, needs in ipairs(redis.call('SMEMBERS', 'th:lines:' .. class)) do
      if abilities == '*' or meets(abilities, needs) then
        open[class] = open[class] or {}
        table.insert(open[class], needs)
      end
    end
  end
  return open
end

-- The first owner of a class, or item of a share, in any of the lines, other than `skipped`.
local function first_waiting(path, lines, skipped)
  local first, first_place
  for _, needs in ipairs(lines or {}) do
    local head = redis.call('ZRANGE', line_key(path, needs), 0, 1, 'WITHSCORES')
    local at = head[1] == skipped and 3 or 1
    local place = tonumber(head[at + 1])
    if place and (not first or place < first_place) then first, first_place = head[at], place end
  end
  return first
end

local function rank(class, slots)
  return used(class) + slots * COST[class] * HORIZON_MS
end

local function next_class(open)
  local best, best_rank
  for _, class in ipairs(CLASSES) do
    local own_rank = open[class] and rank(class, held(class))
    if own_rank and (not best or own_rank < best_rank) then best, best_rank = class, own_rank end
  end
  return best
end

-- Whoever holds the fewest slots is first in line, and among those, whoever has waited longest.
local function line_up(path, name, needs, mode)
  local place = string.format('%.0f', held(path .. ':' .. name) * 1e13 + now_ms())
  redis.call('ZADD', line_key(path, needs), mode, place, name)
end

local function withdraw(share, item)
  local needs = redis.call('HGET', 'th:needs', item)
  if not needs then return end
  local class, owner = share:match('(.*):(.*)')
  redis.call('HDEL', 'th:needs', item)
  redis.call('ZREM', line_key(share, needs), item)
  if redis.call('EXISTS', line_key(share, needs)) == 1 then return end
  redis.call('ZREM', line_key(class, needs), owner)
  if redis.call('EXISTS', line_key(class, needs)) == 1 then return end
  redis.call('SREM', 'th:lines:' .. class, needs)
end

-- A check has a `place` of its own, so that an author's newest version goes first.
local function offer(share, item, needs, place)
  if redis.call('HGET', 'th:needs', item) ~= needs then
    withdraw(share, item)
    redis.call('HSET', 'th:needs', item, needs)
  end
  if place then
    redis.call('ZADD', line_key(share, needs), place, item)
  else
    line_up(share, item, needs, 'NX')
  end
  local class, owner = share:match('(.*):(.*)')
  line_up(class, owner, needs, 'NX')
  redis.call('SADD', 'th:lines:' .. class, needs)
  redis.call('PUBLISH', 'th:signal:work', '')
end

-- Puts an event in line if it has games to claim, and takes it out if not.
local function offer_games(event)
  local state, share, needs =
    unpack(redis.call('HMGET', 'th:t:' .. event, 'state', 'share', 'needs'))
  if state == 'running' and redis.call('EXISTS', 'th:t:' .. event .. ':queue') == 1 then
    offer(share, event, needs or '')
  elseif share then
    withdraw(share, event)
  end
end

local function offer_check(share, version, needs)
  local submitted = redis.call('ZSCORE', 'th:unchecked', version)
  if submitted then offer(share, version, needs, '-' .. submitted) else withdraw(share, version) end
end

-- Counts a slot as taken (1) or given back (-1). Either sends its holder to the back of each line.
local function hold(share, item, change)
  local class, owner = share:match('(.*):(.*)')
  for _, path in ipairs({class, share, share .. ':' .. item}) do
    local slots = redis.call('HINCRBY', 'th:held', path, change)
    if slots <= 0 then redis.call('HDEL', 'th:held', path) end
  end
  for _, needs in ipairs(redis.call('SMEMBERS', 'th:lines:' .. class)) do
    line_up(class, owner, needs, 'XX')
  end
  local needs = class ~= 'check' and redis.call('HGET', 'th:needs', item)
  if needs then line_up(share, item, needs, 'XX') end
end

-- Work that a lease's worker can't do is no rival of the lease.
local function rivals_of(lease)
  return open_lines(redis.call('HGET', lease, 'abilities') or '*')
end

-- Adds a lease's time since its last charge to what its class has used.
local function charge(lease)
  local share, charged = unpack(redis.call('HMGET', lease, 'share', 'charged'))
  local class, now = share:match('[^:]*'), now_ms()
  redis.call('HSET', lease, 'charged', now)
  local elapsed = math.max(0, math.min(now - charged, MAX_CHARGE_MS))
  local floor = redis.call('HINCRBY', 'th:used', class, elapsed * COST[class])
  for other in pairs(rivals_of(lease)) do floor = math.min(floor, used(other)) end
  for _, other in ipairs(CLASSES) do
    if used(other) < floor - CREDIT_MS then
      redis.call('HSET', 'th:used', other, string.format('%.0f', floor - CREDIT_MS))
    end
  end
end

-- Whether any other work waits, and whether a lease of this age is over its share.
local function pressure(open, share, item, age_ms)
  local class, owner = share:match('(.*):(.*)')
  local waits, is_over = false, false
  for other in pairs(open) do
    if other ~= class then
      waits = true
      is_over = is_over or rank(other, held(other)) + MARGIN_MS < rank(class, held(class) - 1)
    end
  end
  for path, own in pairs({[class] = owner, [share] = item}) do
    local other = first_waiting(path, open[class], own)
    if other then
      local theirs = held(path .. ':' .. other)
      local has_had_turn = theirs == 0 and age_ms >= TURN_MS
      waits, is_over = true, is_over or has_had_turn or theirs + 1 < held(path .. ':' .. own)
    end
  end
  return waits, is_over
end
