-- Brings the line for slots up to date with an event, or with a share's version to check.
if ARGV[2] then offer_check(ARGV[2], ARGV[1], ARGV[3]) else offer_games(ARGV[1]) end
