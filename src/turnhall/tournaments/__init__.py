"""Plans, schedules and standings, as a pure library."""
