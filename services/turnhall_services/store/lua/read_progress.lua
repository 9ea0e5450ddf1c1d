-- For each tournament, its revision and how many results it has counted.

local found = {}
for index, tournament in ipairs(ARGV) do
  local key = 'th:t:' .. tournament
  local games = index_total(key .. ':archive:results', STOP) + redis.call('LLEN', key .. ':results')
  found[index] = {tonumber(redis.call('HGET', key, 'revision')) or -1, games}
end
return found
