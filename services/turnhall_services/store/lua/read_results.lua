-- The end of places [start, stop) of a list of results, as far back as it is kept in one spot.
-- Returns {the list's length, how many are archived, the first place found, what is there}: either
-- the results, or the file of a segment. With `forfeits_only`, it skips segments that have none.

local key, list = 'th:t:' .. ARGV[1], ARGV[2]
local start, stop, forfeits_only = tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5] == '1'
local live, index = key .. ':' .. list, key .. ':archive:' .. list

local archived = index_total(index, STOP)
local length = archived + redis.call('LLEN', live)
stop = math.min(stop, length)
if stop <= start then return {length, archived, 0, {}} end
if stop > archived then
  start = math.max(start, archived)
  return {length, archived, start, redis.call('LRANGE', live, start - archived, stop - archived - 1)}
end

local row = index_row_above(index, STOP, stop - 1)
if forfeits_only then
  local forfeits = index_cell(index, row, FORFEITS)
  if forfeits == 0 then return {length, archived, 0, {}} end
  row = index_row_above(index, FORFEITS, forfeits - 1)
end
return {length, archived, index_cell(index, row - 1, STOP), segment_file(key, index, row)}
