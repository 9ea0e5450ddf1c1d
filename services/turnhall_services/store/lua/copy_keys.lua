-- Reads the first few of these keys for a backup; see snapshot.py. It writes nothing.
-- Returns {key, type, ms to live, content} for each. For a large one, its size stands for that.

local page = tonumber(ARGV[1])
local SIZE = {string = 'STRLEN', hash = 'HLEN', set = 'SCARD', list = 'LLEN', zset = 'ZCARD'}
local BYTES_AN_ITEM = 256

local copies, items = {}, 0
for i = 2, #ARGV do
  local key = ARGV[i]
  local kind = redis.call('TYPE', key).ok
  local size = SIZE[kind] and redis.call(SIZE[kind], key) or 0
  local cost = kind == 'string' and size / BYTES_AN_ITEM or size
  local is_small = SIZE[kind] and cost <= page
  copies[i - 1] = {key, kind, redis.call('PTTL', key), is_small and read_whole(key, kind) or size}
  items = items + (is_small and cost or 0)
  if items > page then break end
end
return copies
