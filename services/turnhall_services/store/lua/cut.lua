-- The hall at one moment, for a backup; see snapshot.py. It writes nothing.
-- Returns the journal's length, then {key, type, ms to live, content} for each key. Where the key
-- can be read afterwards as it is now, its size stands for its content.

local most_members, most_records = tonumber(ARGV[1]), tonumber(ARGV[2])

local READ = {
  string = {'GET'}, hash = {'HGETALL'}, set = {'SMEMBERS'},
  list = {'LRANGE', 0, -1}, zset = {'ZRANGE', 0, -1, 'WITHSCORES'},
}

-- What can be computed again, or tells of processes that a restored hall won't have.
local function is_left_out(key)
  return key == 'th:format' or key == 'th:journal' or key == 'th:workers'
    or key:find('^th:view:') or key:find('^th:rate:') or key:find('^th:failed%-on:')
    or (key:find('^th:remote:') and not key:find(':turns$'))
end

-- Only for keys that never change but by growing. A small one that may soon be deleted goes now.
local function size_if_later(key)
  local part = key:match('^th:t:%x+:(.+)') or key:match('^th:ruleset:.+:(seen%-deals)$') or ''
  if part == 'results' or part == 'audit' or part == 'blocks' or part:find('^by:') then
    return redis.call('LLEN', key)
  elseif part == 'tally' then
    return redis.call('STRLEN', key)
  elseif part == 'records' then
    local size = redis.call('HLEN', key)
    return size > most_records and size
  elseif part:find('^seen%-') then
    local size = redis.call('SCARD', key)
    return size > most_members and size
  end
end

local cut = {redis.call('LLEN', 'th:journal')}
for _, key in ipairs(redis.call('KEYS', 'th:*')) do
  local kind = redis.call('TYPE', key).ok
  if READ[kind] and not is_left_out(key) then
    local content = size_if_later(key) or redis.call(READ[kind][1], key, unpack(READ[kind], 2))
    cut[#cut + 1] = {key, kind, redis.call('PTTL', key), content}
  end
end
return cut
