"""OpenSpiel's games, as `openspiel:NAME`. They need the extra `turnhall[openspiel]`."""

from collections.abc import Sequence
from importlib.util import find_spec

from turnhall.gamekit import Family, Game, InputError


class OpenSpiel(Family):
    name = "openspiel"
    title = "OpenSpiel"

    def is_installed(self) -> bool:
        return find_spec("pyspiel") is not None

    def members(self) -> Sequence[str]:
        from turnhall.games.openspiel.catalogue import supported

        return supported()

    def game(self, member: str) -> Game:
        if not self.is_installed():
            raise InputError("OpenSpiel's games need the extra: pip install 'turnhall[openspiel]'.")
        from turnhall.games.openspiel.catalogue import descriptor

        return descriptor(member)


FAMILY = OpenSpiel()
