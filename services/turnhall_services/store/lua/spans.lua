-- Put before every script. A span is some games of a queue or a lease; store/spans.py has its form.
-- Any stretch of a span is a span too, with the same facts.

local function read_span(text)
  local first, stop, facts = text:match('^(%d+) (%d+) ?(.*)')
  local span = facts == '' and {} or cjson.decode(facts)
  span.first, span.stop = tonumber(first), tonumber(stop)
  return span
end

local function span_text(span)
  local facts = {}
  for name, value in pairs(span) do
    if name ~= 'first' and name ~= 'stop' then facts[name] = value end
  end
  return span.first .. ' ' .. span.stop .. (next(facts) and ' ' .. cjson.encode(facts) or '')
end

local function changed(span, changes)
  for name, value in pairs(span) do
    if changes[name] == nil then changes[name] = value end
  end
  return changes
end

-- How many games of the span's pattern lie between its origin and `number`.
local function place_of(span, number)
  if not span.step then return number - (span.origin or 0) end
  local offset = number - span.origin
  return math.floor(offset / span.step) * span.width + math.min(offset % span.step, span.width)
end

local function number_at(span, place)
  if not span.step then return place + (span.origin or 0) end
  return span.origin + math.floor(place / span.width) * span.step + place % span.width
end

-- A band's `first` need not be one of its games.
local function first_game(span)
  return number_at(span, place_of(span, span.first))
end

local function size_of(span)
  return place_of(span, span.stop) - place_of(span, span.first)
end

-- `count` of its games, after the first `skipped`.
local function stretch(span, skipped, count)
  local place = place_of(span, span.first) + skipped
  return changed(span, {first = number_at(span, place), stop = number_at(span, place + count - 1) + 1})
end

local function numbers_of(spans)
  local numbers = {}
  for _, span in ipairs(spans) do
    for place = place_of(span, span.first), place_of(span, span.stop) - 1 do
      numbers[#numbers + 1] = number_at(span, place)
    end
  end
  return numbers
end

-- The longest stretches of a span whose games are all wanted, in order.
local function stretches(span, is_wanted)
  local found, start, size, skipped = {}, place_of(span, span.first), size_of(span), 0
  for index = 0, size do
    if index == size or not is_wanted(number_at(span, start + index)) then
      if skipped < index then found[#found + 1] = stretch(span, skipped, index - skipped) end
      skipped = index + 1
    end
  end
  return found
end

-- In rising order, and without those that were handed back. Release 1 stored only the bounds.
local function leased_spans(lease)
  local first, stop, texts = unpack(redis.call('HMGET', lease, 'first', 'stop', 'spans'))
  local spans = {}
  for text in (texts or first .. ' ' .. stop):gmatch('[^\n]+') do
    local span = read_span(text)
    span.stop = math.min(span.stop, tonumber(stop))
    if span.first < span.stop then spans[#spans + 1] = span end
  end
  return spans
end
