-- Pauses or ends a tournament on a full Redis, which refuses the transaction that usually does.
-- Runs that transaction's commands; or returns 0, if the document is no longer the one that was read.

local tournament, document, lengths = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
local key = 'th:t:' .. tournament .. ':document'
if redis.call('GET', key) ~= document then return 0 end

-- First, since a full Redis takes a deletion, and then lets the script write on.
redis.call('DEL', key)
local at = 4
for _, length in ipairs(lengths) do
  redis.call(unpack(ARGV, at, at + length - 1))
  at = at + length
end
offer_games(tournament)
return 1
