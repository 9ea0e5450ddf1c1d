"""What a process needs from its machine: addresses, folders, limits, logs and other programs."""
