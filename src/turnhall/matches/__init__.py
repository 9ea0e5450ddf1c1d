"""What every match has in common, as a pure library: its deal, its replay and its record."""
