-- The hall at one moment, for a backup; see snapshot.py. It writes nothing.
-- Returns the journal's length, the count of archiving steps, then {key, type, ms to live, content}
-- for each key. Where the key can be read afterwards as it is now, its size stands for its content.

local most_members, most_records = tonumber(ARGV[1]), tonumber(ARGV[2])

local READ = {
  string = {'GET'}, hash = {'HGETALL'}, set = {'SMEMBERS'},
  list = {'LRANGE', 0, -1}, zset = {'ZRANGE', 0, -1, 'WITHSCORES'},
}

-- What can be computed again, or tells of processes that a restored hall won't have.
local function is_left_out(key)
  return key == 'th:format' or key == 'th:journal' or key == 'th:workers'
    or key == 'th:receiving' or key == 'th:upgrade-lock' or key == 'th:probe'
    or key:find('^th:file:.*:lock$') or key:find('^th:sign%-in:')
    or key:find('^th:view:') or key:find('^th:rate:') or key:find('^th:failed%-on:')
    or (key:find('^th:remote:') and not key:find(':turns$'))
end

-- Only for keys that change by growing, or else by archiving, which makes a backup begin again.
-- A small one that may soon be deleted goes now.
local function size_if_later(key)
  local part = key:match('^th:t:%x+:(.+)') or key:match('^th:ruleset:.+:(seen%-deals.*)$') or ''
  if part == 'archive:numbers' then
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
for _, key in ipairs(redis.call('KEYS', 'th:*')) do
  local kind = redis.call('TYPE', key).ok
  if READ[kind] and not is_left_out(key) then
    local content = size_if_later(key) or redis.call(READ[kind][1], key, unpack(READ[kind], 2))
    cut[#cut + 1] = {key, kind, redis.call('PTTL', key), content}
  end
end
return cut
