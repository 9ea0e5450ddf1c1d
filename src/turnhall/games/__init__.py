"""The games that ship with Turnhall, and the code that finds and loads any game.

Each subpackage is a plug-in: `dots`, `words` and `openspiel`. Like an added game, it is written on
`turnhall.gamekit`, has its descriptor in `__init__.py`, and is reached through an entry point.

The modules beside them serve every game: `registry` finds the installed ones, `rulesets` builds a
ruleset from options, and `faults` tells a game's failure from ours.
"""
