"""The coordinator: accounts, bots, tournaments, leases and leaderboards."""
