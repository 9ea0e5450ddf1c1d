"""The jury: corrections to a tournament, and their previews."""
