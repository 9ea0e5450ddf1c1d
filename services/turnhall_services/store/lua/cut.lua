-- The keys that are changing, at one moment, for a backup; see snapshot.py. It writes nothing.
-- It takes two sizes, then the keys' names, or "*" for all keys.
-- Returns the journal's length, the count of archiving steps, then {key, type, ms to live, content}
-- for each key. Where the key can be read afterwards as it is now, its size stands for its content.

local most_members, most_records = tonumber(ARGV[1]), tonumber(ARGV[2])

-- Only for keys that change by growing, or else by archiving, which makes a backup begin again.
-- A small one that may soon be deleted goes now.
local function size_if_later(key)
  local part = key:match('^th:t:%x+:(.+)') or key:match('^th:ruleset:.+:(seen%-deals.*)$') or ''
  if key == 'th:audit' then
    return redis.call('LLEN', key)
  elseif key:find('^th:file:.*:holders$') then
    local size = redis.call('SCARD', key)
    return size > most_members and size
  elseif part == 'archive:numbers' then
    return false
  elseif part == 'results' or part == 'audit' or part == 'blocks' or part:find('^by:')
      or part:find('^archive:') then
    return redis.call('LLEN', key)
  elseif part == 'tally' then
    -- Until the end, it may be replaced by one that counts later games.
    local state = redis.call('HGET', key:sub(1, -#':tally' - 1), 'state')
    return (state == 'finished' or state == 'cancelled') and redis.call('STRLEN', key)
  elseif part:find(':packed$') then
    local is_large = tonumber(redis.call('HGET', key, 'count')) > most_members
    return is_large and redis.call('HLEN', key)
  elseif part == 'records' then
    local size = redis.call('HLEN', key)
    return size > most_records and size
  elseif part:find('^seen%-') then
    local size = redis.call('SCARD', key)
    return size > most_members and size
  end
end

local cut = {redis.call('LLEN', 'th:journal'), redis.call('HGET', 'th:stats', 'archive_steps')}

local function take(key)
  local kind = redis.call('TYPE', key).ok
  if READ[kind] then
    cut[#cut + 1] = {key, kind, redis.call('PTTL', key), size_if_later(key) or read_whole(key, kind)}
  end
end

if ARGV[3] == '*' then
  for _, key in ipairs(redis.call('KEYS', 'th:*')) do take(key) end
  return cut
end
for i = 3, #ARGV do take(ARGV[i]) end
-- These come and go too fast to be named beforehand. Keep them in step with _FOUND_BY_THE_CUT.
for _, id in ipairs(redis.call('ZRANGE', 'th:live', 0, -1)) do
  take('th:m:' .. id)
  take('th:m:' .. id .. ':log')
end
for _, token in ipairs(redis.call('ZRANGE', 'th:leases', 0, -1)) do take('th:lease:' .. token) end
return cut
