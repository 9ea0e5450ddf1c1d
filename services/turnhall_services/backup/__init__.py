"""Backups: `frames` is the file, `copying` fills and empties it, and `inventory` checks it."""
