-- Lets go of what a segment's files now hold, and indexes them. It takes a Commit (archive.py).
-- Returns 0, and changes nothing, if the segment is not the tournament's next.

local commit = cmsgpack.unpack(ARGV[1])
local key = 'th:t:' .. commit.tournament
local results = key .. ':results'

if index_total(key .. ':archive:results', STOP) ~= commit.start
    or redis.call('LINDEX', results, commit.count - 1) ~= ARGV[2] then
  return 0
end

-- First, since a full Redis takes a deletion, and then lets the script write on.
for _, game in ipairs(commit.games) do redis.call('HDEL', key .. ':records', game) end
for list, taken in pairs(commit.lists) do
  redis.call('LTRIM', key .. ':' .. list, taken.dropped, -1)
end

local segment = redis.call('RPUSH', key .. ':archive:segments', commit.file) - 1
for list, taken in pairs(commit.lists) do
  local index = key .. ':archive:' .. list
  local stop, forfeits = index_total(index, STOP), index_total(index, FORFEITS)
  redis.call('RPUSH', index, stop + taken.games, forfeits + taken.forfeits, segment)
end
for thousand, span in pairs(commit.spans) do
  local earlier = redis.call('HGET', key .. ':archive:numbers', thousand) or ''
  redis.call('HSET', key .. ':archive:numbers', thousand, earlier .. segment .. ' ' .. span .. ',')
end
redis.call('HINCRBY', 'th:stats', 'archive_steps', 1)
return 1
