"""A game as one class. Its author sees `rules.py` and `options.py`.

The rest adapts it to the full interface: `descriptor.py` to `Game`, `ruleset.py` to `Ruleset`, and
`state.py` to `State`, which copies a `MutableState` for each move.
"""
