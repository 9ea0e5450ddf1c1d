-- Keeps a backup's journal alive, and returns its entries from `place` on, with a key's size.
-- A script, since a full Redis refuses MULTI.

local place, keep_s, size_command, key = unpack(ARGV)

redis.pcall('EXPIRE', 'th:journal', keep_s)
return {redis.call('LRANGE', 'th:journal', place, -1), redis.call(size_command, key)}
