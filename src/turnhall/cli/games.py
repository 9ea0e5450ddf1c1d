"""`turnhall games`: the installed games."""

from importlib.metadata import Distribution
from textwrap import fill

from turnhall.cli.common.options import JsonFlag
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.views.tables import print_table
from turnhall.games import registry

_KEYS = ("name", "title", "rulesets", "has_chance", "has_secrets")


def games(as_json: JsonFlag = False) -> None:
    """List the installed games, with their built-in rulesets and the package that adds each."""
    for why in registry.broken_games().values():
        notice(why)
    if as_json:
        found = map(registry.game_named, [*registry.installed_games(), *registry.family_members()])
        rows = [{key: getattr(game, key) for key in _KEYS} for game in found]
        print_json({"games": [row | {"package": _package(row["name"])} for row in rows]})
        return
    lines = [("Game", "Title", "Rulesets", "Chance", "Secrets", "Package")]
    for name, game in registry.installed_games().items():
        chance, secrets = ("yes" if fact else "no" for fact in (game.has_chance, game.has_secrets))
        lines.append((name, game.title, ", ".join(game.rulesets), chance, secrets, _package(name)))
    print_table(lines)
    for name, family in registry.installed_families().items():
        say(
            "\n" + fill(f"From {family.title}, as {name}:NAME: {', '.join(family.members())}.", 100)
        )


def _package(game: str) -> str:
    """As pip lists it. The name of its metadata folder has _ in place of each -."""
    point = registry.entry_points()[game.partition(":")[0]]
    return Distribution.at(point.metadata).name or point.package
