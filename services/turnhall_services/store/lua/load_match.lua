-- A match at one moment: {its record, the batches of its log, when the last was stored}.
-- A script, since a full Redis refuses even a transaction that only reads.

local tournament, game, match = ARGV[1], ARGV[2], ARGV[3]
return {
  redis.call('HGET', 'th:t:' .. tournament .. ':records', game),
  redis.call('LRANGE', 'th:m:' .. match .. ':log', 0, -1),
  redis.call('HGET', 'th:m:' .. match, 'since'),
}
