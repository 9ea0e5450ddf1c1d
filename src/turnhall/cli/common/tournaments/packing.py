"""Packs a tournament's own bots, so that a bad one is refused before any hall is asked."""

from collections.abc import Mapping
from pathlib import Path

from turnhall.bots.bundle import Bundle, pack
from turnhall.contests.file import ContestFile
from turnhall.errors import InputError
from turnhall.tournaments.file import TournamentFile

Bundles = Mapping[Path, Bundle]


def pack_bots(file: TournamentFile | ContestFile) -> Bundles:
    bundles: dict[Path, Bundle] = {}
    for bot in file.bots:
        if bot.path is None or bot.path in bundles:
            continue
        try:
            bundles[bot.path] = pack(bot.path)
        except InputError as error:
            raise file.document.error(bot.key, str(error)) from None
        games = bundles[bot.path].manifest.games
        if games and file.ruleset.game not in games:
            raise file.document.error(
                bot.key, f"{bot.reference} plays {' and '.join(games)}, not {file.ruleset.game}."
            )
    return bundles
