"""Word lists: reading, hashing, compiling and caching them."""
