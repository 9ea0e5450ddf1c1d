-- Brings a ladder's queue in line with a new games_per_hour. See release_games.lua.

local key, was_limited, is_limited = 'th:t:' .. ARGV[1], ARGV[2] ~= '0', ARGV[3] ~= '0'
redis.call('HDEL', key, 'due_ms')
if was_limited == is_limited then return end

local last = redis.call('LINDEX', key .. ':blocks', -1)
last = last and cmsgpack.unpack(last)
local scheduled = last and last.first + last.count or 0
local released = tonumber(redis.call('HGET', key, 'released')) or 0
if was_limited and released < scheduled then
  redis.call('RPUSH', key .. ':queue', released .. ' ' .. scheduled)
end
redis.call('HSET', key, 'released', scheduled)
