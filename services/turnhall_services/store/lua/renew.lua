-- Extends a lease, and optionally takes back its later games.
-- Returns 0 if its holder must stop, else 1; 2 if other work waits; 3 if it is over its share too.

local token, lease_ms, from = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local lease = 'th:lease:' .. token

if redis.call('EXISTS', lease) == 0 then return 0 end
redis.call('ZADD', 'th:leases', now_ms() + lease_ms, token)
charge(lease)
local tournament, first, stop = unpack(redis.call('HMGET', lease, 'tournament', 'first', 'stop'))
if not tournament then return 1 end
if from and from >= tonumber(first) and from < tonumber(stop) then
  give_back(lease, from)
  redis.call('HSET', lease, 'stop', from)
end
if redis.call('HGET', 'th:t:' .. tournament, 'state') ~= 'running' then return 0 end
-- Its games are played in order, so this is one that was cancelled in play.
local share, since, kept = unpack(redis.call('HMGET', lease, 'share', 'since', 'stop'))
local last = math.max(0, kept - 1)
if redis.call('GETBIT', 'th:t:' .. tournament .. ':done', last) == 1 then return 0 end
-- A bot has been withdrawn since the claim, and the next claim will say which.
local withdrawn = redis.call('HGET', 'th:t:' .. tournament, 'withdrawn') or '0'
if withdrawn ~= (redis.call('HGET', lease, 'withdrawn') or '0') then return 3 end
local others_wait, is_over_share = pressure(rivals_of(lease), share, tournament, now_ms() - since)
return is_over_share and 3 or others_wait and 2 or 1
