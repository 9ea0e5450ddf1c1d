"""Packs a tournament's own bots, so that a bad one is refused before any hall is asked."""

from collections.abc import Mapping
from pathlib import Path

from turnhall.bots.bundle import Bundle, pack
from turnhall.bots.params import given_values
from turnhall.contests.file import ContestFile
from turnhall.tournaments.file import TournamentFile

Bundles = Mapping[Path, Bundle]


def pack_bots(file: TournamentFile | ContestFile) -> Bundles:
    bundles: dict[Path, Bundle] = {}
    for bot in file.bots:
        if bot.path is None:
            continue
        with file.document.at(bot.key):
            bundles[bot.path] = bundles.get(bot.path) or pack(bot.path)
            given_values(bundles[bot.path].manifest.params, bot.settings, bot.own_name or bot.name)
        games = bundles[bot.path].manifest.games
        if games and file.ruleset.game not in games:
            raise file.document.error(
                bot.key, f"{bot.reference} plays {' and '.join(games)}, not {file.ruleset.game}."
            )
    return bundles
