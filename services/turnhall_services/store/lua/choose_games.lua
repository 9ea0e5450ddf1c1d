-- Which of a tournament's waiting games make a slot's next run. Starting a bot costs as much as
-- many quick games, so a slot gets games of bots that it has running, where that is possible.
--
-- A round-robin whose field the slot can't keep is played in bands. In a Berger table, a few
-- neighbouring boards have the same bots two rounds later, except for two. So a band of k boards,
-- in every other round, needs 2k + 2 bots at a time, and two starts for each k pairings.
--
-- `slot` has a `name`, the `bots` that it keeps, and `room` for how many it could; 0 if not known.
-- `waiting` is the head of the queue, as spans. Each function leaves in it what is still to wait.

-- A shorter run isn't worth a claim of its own, nor a shorter pairing its bots' starts on two slots.
local MIN_RUN_MS, MAX_WHOLE_PAIRING_MS = 100, 1000
local MAX_SEATS = 6

local function replace(waiting, index, ...)
  table.remove(waiting, index)
  for _, span in ipairs({...}) do
    if size_of(span) > 0 then
      table.insert(waiting, index, span)
      index = index + 1
    end
  end
end

local function games_in(waiting, fact)
  local count = 0
  for _, span in ipairs(waiting) do count = count + (span[fact] and size_of(span) or 0) end
  return count
end

-- `pace` has the `most` games in a run, the `limit` up to which a pairing may be completed, the
-- `parts` that what is left goes in, and any `game_ms`.
local function run_size(pace, left)
  local least = pace.game_ms and math.floor(MIN_RUN_MS / pace.game_ms) or 0
  return math.min(pace.most, math.max(least, math.ceil(left / pace.parts)))
end

-- Returns about `count` games from the start of a span, and the rest.
local function cut(span, count, pace)
  if span.games and pace.game_ms and span.games * pace.game_ms <= MAX_WHOLE_PAIRING_MS then
    local start = place_of(span, span.first)
    local whole = math.ceil((start + count) / span.games) * span.games - start
    count = whole <= pace.limit and whole or count
  end
  local taken = stretch(span, 0, math.min(count, size_of(span)))
  return taken, changed(span, {first = number_at(span, place_of(span, taken.stop))})
end

local function take_from(waiting, index, count, pace)
  local taken, rest = cut(waiting[index], count, pace)
  replace(waiting, index, rest)
  return taken
end

-- The first pairing goes whoever asks, so that none waits for ever.
local function take_warm_pairings(waiting, slot, pace)
  local wanted, is_warm = run_size(pace, games_in(waiting, 'bots')), {}
  for _, bot in ipairs(slot.bots) do is_warm[bot] = true end
  local taken = {}
  local function take(index)
    local span = take_from(waiting, index, wanted, pace)
    table.insert(taken, span)
    wanted, pace.limit = wanted - size_of(span), pace.limit - size_of(span)
  end
  take(1)
  for most_cold = 0, MAX_SEATS do
    local index = 1
    while wanted > 0 and waiting[index] do
      local span, cold = waiting[index], 0
      for _, bot in ipairs(span.bots or {}) do cold = cold + (is_warm[bot] and 0 or 1) end
      if span.bots and cold <= most_cold and size_of(span) <= pace.limit then
        take(index)
      else
        index = index + 1
      end
    end
  end
  table.sort(taken, function(one, other) return one.first < other.first end)
  return taken
end

-- The slot's own band; else one that is nobody's; else the later half of the longest.
local function find_band(waiting, slot, pace)
  local free, longest
  for index, span in ipairs(waiting) do
    if span.step then
      if span.slot == slot.name then return index end
      free = free or (not span.slot and index)
      if not longest or size_of(span) > size_of(waiting[longest]) then longest = index end
    end
  end
  if free then return free end
  local band = waiting[longest]
  if size_of(band) <= pace.most then return longest end
  local earlier, later = cut(band, math.ceil(size_of(band) / 2), pace)
  if size_of(later) <= 0 then return longest end
  replace(waiting, longest, earlier, later)
  return longest + 1
end

local function narrow_band(waiting, index, slot)
  local band = waiting[index]
  while slot.room > 0 do
    local boards, most = band.width / band.games, math.max(1, math.floor(slot.room / 2) - 1)
    if boards <= most then break end
    -- In equal parts, so that no narrow band is left over.
    local width = math.ceil(boards / math.ceil(boards / most)) * band.games
    local others = changed(band, {origin = band.origin + width, width = band.width - width})
    others.slot = nil
    replace(waiting, index, changed(band, {width = width}), others)
    band = waiting[index]
  end
  band.slot = slot.name
end

-- With `is_urgent`, the first waiting game has been begun. Returns the run's spans, in rising order.
local function choose_games(waiting, slot, pace, is_urgent)
  local head = waiting[1]
  if head.bots then return take_warm_pairings(waiting, slot, pace) end
  if head.round and not head.step and slot.room > 0 and 2 * head.round / head.games > slot.room
      and size_of(head) > 2 * head.round and not is_urgent then
    local odd_rounds = changed(head, {width = head.round, step = 2 * head.round})
    replace(waiting, 1, odd_rounds, changed(odd_rounds, {origin = head.origin + head.round}))
  end
  if is_urgent or not waiting[1].step then
    return {take_from(waiting, 1, run_size(pace, size_of(head)), pace)}
  end
  local index = find_band(waiting, slot, pace)
  narrow_band(waiting, index, slot)
  return {take_from(waiting, index, run_size(pace, games_in(waiting, 'step')), pace)}
end
