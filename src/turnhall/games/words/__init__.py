"""Krestoslovitsa and its relatives."""

from pathlib import Path

from turnhall.gamekit import Fetch, Game, Json, Ruleset


class Words(Game):
    name = "words"
    title = "Krestoslovitsa"
    rulesets = ("krestoslovitsa", "classic")
    has_chance = True
    has_secrets = True

    def load(self, name: str, options: Json, base: str, folder: Path | None) -> Ruleset:
        from turnhall.games.words.game import load

        return load(name, options, base, folder)

    def thaw(self, name: str, options: Json, fetch: Fetch) -> Ruleset:
        from turnhall.games.words.game import thaw

        return thaw(name, options, fetch)

    def from_setup(self, setup: Json) -> Ruleset:
        from turnhall.games.words.game import from_setup

        return from_setup(setup)


GAME = Words()
