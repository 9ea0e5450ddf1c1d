-- A match at one moment: {its record, the batches of its log, when the last was stored}.
-- Returns {} if it still has the "MOVES SINCE" that the caller knows; SINCE is 0 once it is over.
-- A script, since a full Redis refuses even a transaction that only reads.
local tournament, game, id, known = unpack(ARGV)
local records, match = 'th:t:' .. tournament .. ':records', 'th:m:' .. id

local count, since = unpack(redis.call('HMGET', match, 'count', 'since'))
if count and known == count .. ' ' .. since then return {} end
if known:find(' 0$') and redis.call('HEXISTS', records, game) == 1 then return {} end
return {redis.call('HGET', records, game), redis.call('LRANGE', match .. ':log', 0, -1), since}
