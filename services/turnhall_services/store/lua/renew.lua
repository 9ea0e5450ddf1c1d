-- Extends a lease, and optionally takes back its later games.
-- Returns 0 if its holder must stop, else 1, or 2 if other work waits for a worker.

local token, lease_ms, from = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local lease = 'th:lease:' .. token

if redis.call('EXISTS', lease) == 0 then return 0 end
redis.call('ZADD', 'th:leases', now_ms() + lease_ms, token)
local tournament, first, stop = unpack(redis.call('HMGET', lease, 'tournament', 'first', 'stop'))
if not tournament then return 1 end
if from and from >= tonumber(first) and from < tonumber(stop) then
  give_back(lease, from)
  redis.call('HSET', lease, 'stop', from)
end
if redis.call('HGET', 'th:t:' .. tournament, 'state') ~= 'running' then return 0 end
local own = redis.call('ZSCORE', 'th:runnable', tournament) and 1 or 0
return redis.call('ZCARD', 'th:runnable') > own and 2 or 1
