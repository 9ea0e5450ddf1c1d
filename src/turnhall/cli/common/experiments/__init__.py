"""What `compare` and `tune` share. Their output is in `views`: `comparisons` and `tunings`."""
