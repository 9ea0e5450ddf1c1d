-- Notes when a remote bot was first sent its turn. Returns 0 if the match has moved on.

local id, after, now, within_ms, playing = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local match = 'th:m:' .. id

local count, turns = unpack(redis.call('HMGET', match, 'count', 'remote'))
if count ~= after or not turns then return 0 end
if redis.call('HSETNX', match, 'delivered', now) == 1 then
  redis.call('ZADD', 'th:move-deadlines', now + within_ms, id)
  redis.call('SET', playing, 1, 'PX', within_ms)
end
return 1
