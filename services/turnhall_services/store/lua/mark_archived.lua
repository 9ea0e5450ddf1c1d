-- Stores a tournament's document and an audit entry, once its games have been archived.
-- Returns 0, and changes nothing, unless the new revision follows the stored one.

local tournament, revision, document, audit = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]
local key = 'th:t:' .. tournament
if tonumber(redis.call('HGET', key, 'revision')) ~= revision - 1 then return 0 end

-- First, since a full Redis takes a deletion, and then lets the script write on.
redis.call('DEL', key .. ':document')
redis.call('SET', key .. ':document', document)
redis.call('HSET', key, 'revision', revision)
redis.call('RPUSH', key .. ':audit', audit)
redis.call('PUBLISH', 'th:signal:tournament:' .. tournament, '')
return 1
