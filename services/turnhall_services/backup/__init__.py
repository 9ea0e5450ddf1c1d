"""Backups of a whole hall: `frames` is the file, and `copying` fills and empties it."""
