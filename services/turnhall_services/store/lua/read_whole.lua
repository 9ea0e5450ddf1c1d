-- Shared function: a key's content, as a backup holds it.

local READ = {
  string = {'GET'}, hash = {'HGETALL'}, set = {'SMEMBERS'},
  list = {'LRANGE', 0, -1}, zset = {'ZRANGE', 0, -1, 'WITHSCORES'},
}

local function read_whole(key, kind)
  return redis.call(READ[kind][1], key, unpack(READ[kind], 2))
end
