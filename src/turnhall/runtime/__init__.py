"""What a process needs from its machine: addresses, folders, limits and other programs."""
