-- Extends a lease, and optionally takes back its later games. Returns 0 if its holder must stop.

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
return redis.call('HGET', 'th:t:' .. tournament, 'state') == 'running' and 1 or 0
