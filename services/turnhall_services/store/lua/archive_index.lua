-- Shared functions: finding things in a tournament's archive. See store/segments.py.
--
-- An index is a list with three numbers for each segment that has any of its items: how many items
-- there are up to that segment's end, how many of those have a forfeit, and the segment's number.

local STOP, FORFEITS, SEGMENT = 0, 1, 2

local function index_rows(index)
  return redis.call('LLEN', index) / 3
end

local function index_cell(index, row, column)
  return row < 0 and 0 or tonumber(redis.call('LINDEX', index, 3 * row + column))
end

local function index_total(index, column)
  return tonumber(redis.call('LINDEX', index, column - 3)) or 0
end

-- The first of `count` places, from 0, whose value is above `wanted`; or else `count`.
local function first_above(wanted, count, value_at)
  local low, high = 0, count
  while low < high do
    local middle = math.floor((low + high) / 2)
    if value_at(middle) > wanted then high = middle else low = middle + 1 end
  end
  return low
end

local function index_row_above(index, column, wanted)
  return first_above(wanted, index_rows(index), function(row)
    return index_cell(index, row, column)
  end)
end

local function segment_file(key, index, row)
  return redis.call('LINDEX', key .. ':archive:segments', index_cell(index, row, SEGMENT))
end
