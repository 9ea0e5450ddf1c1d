-- Moves up to `most` members of a set of fingerprints to its packed part. Returns how many.

local key, most = ARGV[1], ARGV[2]
local packed = key .. ':packed'

-- First, since a full Redis takes a deletion, and then lets the script write on.
local members = redis.call('SPOP', key, most)
if #members == 0 then return 0 end

local count, changed = tonumber(redis.call('HGET', packed, 'count')) or 0, {}

local function content(bucket)
  return changed[bucket] or redis.call('HGET', packed, bucket) or ''
end

local function add(fingerprint)
  local bucket = bucket_of(fingerprint, count)
  changed[bucket] = content(bucket) .. packed_form(fingerprint)
end

for _, member in ipairs(members) do
  add(tonumber(member))
  local buckets, power = bucket_counts(count)
  count = count + 1
  if count % BUCKET_LOAD == 0 then
    local split = content(buckets - power)
    changed[buckets - power] = ''
    for at = 1, #split, FINGERPRINT_BYTES do add((struct.unpack('>I6', split, at))) end
  end
end
for bucket, fingerprints in pairs(changed) do redis.call('HSET', packed, bucket, fingerprints) end
redis.call('HSET', packed, 'count', count)
redis.call('HINCRBY', 'th:stats', 'archive_steps', 1)
return #members
