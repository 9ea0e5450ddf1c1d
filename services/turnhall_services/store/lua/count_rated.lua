-- Adds a tournament's games so far to those of its ruleset (1), or takes them off (-1).

local key, ruleset, sign = 'th:t:' .. ARGV[1], ARGV[2], tonumber(ARGV[3])
local games = index_total(key .. ':archive:results', STOP) + redis.call('LLEN', key .. ':results')
if games > 0 then redis.call('HINCRBY', 'th:ruleset-games', ruleset, sign * games) end
