"""Perfect play. `engine.Solver` searches; `plain.Solution` tabulates every set of lines."""
