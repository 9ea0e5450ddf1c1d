"""The rules of the games, as a pure library."""
