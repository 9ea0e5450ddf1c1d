-- Shared functions: the packed part of a set of fingerprints, which takes a fifth of the memory.
--
-- It is a hash, KEY:packed, of `count` and numbered buckets. A bucket is its fingerprints' low 48
-- bits, end to end. There is one for every 64, by linear hashing, so no step grows with the set.

local BUCKET_LOAD, FINGERPRINT_BYTES = 64, 6

local function packed_form(fingerprint)
  return struct.pack('>I6', fingerprint % 2 ^ 48)
end

-- The number of buckets, and the greatest power of two that is not above it.
local function bucket_counts(count)
  local buckets = math.floor(count / BUCKET_LOAD) + 1
  return buckets, 2 ^ (select(2, math.frexp(buckets)) - 1)
end

local function bucket_of(fingerprint, count)
  local buckets, power = bucket_counts(count)
  local bucket = fingerprint % (2 * power)
  return bucket < buckets and bucket or bucket - power
end

local function is_packed(key, fingerprint)
  local count = redis.call('HGET', key .. ':packed', 'count')
  local bucket = count and redis.call('HGET', key .. ':packed', bucket_of(fingerprint, count))
  return bucket and bucket:find(packed_form(fingerprint), 1, true) ~= nil
end
