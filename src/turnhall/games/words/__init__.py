"""Krestoslovitsa and its relatives. docs/rules-words.md holds the numbered rules.

`game` is the way in. `state` takes turns; `notation`, `placement` and `scoring` read, lay and
score one placement and know nothing of turns; `generator` finds placements.
"""
