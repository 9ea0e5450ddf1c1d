-- Where a ladder's game is scheduled: {'block', the block}, {'segment', its file}, or nothing.

local key, number = 'th:t:' .. ARGV[1], tonumber(ARGV[2])
local live, index = key .. ':blocks', key .. ':archive:blocks'

if number < index_total(index, STOP) then
  return {'segment', segment_file(key, index, index_row_above(index, STOP, number))}
end
local found = redis.call('LINDEX', live, first_above(number, redis.call('LLEN', live), function(at)
  local block = cmsgpack.unpack(redis.call('LINDEX', live, at))
  return block.first + block.count
end))
return found and {'block', found}
