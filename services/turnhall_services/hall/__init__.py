"""What the referee and the coordinator both must know of tournaments, matches and bots."""
