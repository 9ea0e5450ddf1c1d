-- Begins a new take of some games: whatever was played, queued or leased of them no longer counts.
-- Then queues the games that are to be played now. It takes a _Voiding (corrections.py).

local voiding = cmsgpack.unpack(ARGV[1])
local tournament, takes = voiding.tournament, voiding.takes
local key = 'th:t:' .. tournament

local function drop_match(id)
  local match = 'th:m:' .. id
  local turns = redis.call('HGET', match, 'remote')
  if turns then
    redis.call('ZREM', turns, id)
    redis.call('PUBLISH', 'th:signal:' .. turns, '')
  end
  redis.call('DEL', match, match .. ':log')
  redis.call('SREM', key .. ':parked', id)
  redis.call('ZREM', 'th:live', id)
  redis.call('ZREM', 'th:move-deadlines', id)
  redis.call('PUBLISH', 'th:signal:match:' .. id, '')
end

for number, take in pairs(takes) do
  if redis.call('HEXISTS', key .. ':begun', number) == 1 then
    drop_match(current_match(tournament, number))
    redis.call('HDEL', key .. ':begun', number)
  end
  redis.call('SETBIT', key .. ':done', number, 0)
  redis.call('HDEL', key .. ':deals', number)
  redis.call('HSET', key .. ':takes', number, take)
  redis.call('HSET', key, 'has_takes', 1)
end

-- Or else the end of a lease would queue them a second time.
for _, token in ipairs(redis.call('ZRANGE', 'th:leases', 0, -1)) do
  local lease = 'th:lease:' .. token
  if redis.call('HGET', lease, 'tournament') == tournament then
    for _, number in ipairs(numbers_of(leased_spans(lease))) do
      if takes[number] then redis.call('HSET', lease, 'off:' .. number, 1) end
    end
  end
end

local queue = key .. ':queue'
local waiting = redis.call('LRANGE', queue, 0, -1)
redis.call('DEL', queue)

for _, range in ipairs(voiding.queued) do
  if range[1] < range[2] then redis.call('RPUSH', queue, range[1] .. ' ' .. range[2]) end
end

local voided = {}
for number in pairs(takes) do voided[#voided + 1] = number end
table.sort(voided)

local function first_voided_from(number)
  local low, high = 1, #voided + 1
  while low < high do
    local middle = math.floor((low + high) / 2)
    if voided[middle] < number then low = middle + 1 else high = middle end
  end
  return voided[low] or math.huge
end

-- From one voided game to the next: looking at each of millions would hold Redis up for seconds.
local function push_without_voided(span)
  local start, size = place_of(span, span.first), size_of(span)
  local skipped, index = 0, 0
  local function push_up_to(stop)
    if skipped == stop then return end
    redis.call('RPUSH', queue, span_text(stretch(span, skipped, stop - skipped)))
  end
  while index < size do
    local number = number_at(span, start + index)
    if takes[number] then
      push_up_to(index)
      skipped, index = index + 1, index + 1
    else
      index = place_of(span, math.min(first_voided_from(number), span.stop)) - start
    end
  end
  push_up_to(size)
end

for _, text in ipairs(waiting) do push_without_voided(read_span(text)) end
