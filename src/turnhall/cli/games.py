"""`turnhall games`: the installed games."""

from turnhall.cli.common.options import JsonFlag
from turnhall.cli.common.output import print_json
from turnhall.cli.common.views.tables import print_table
from turnhall.games.registry import entry_points, installed_games

_KEYS = ("name", "title", "rulesets", "has_chance", "has_secrets")


def games(as_json: JsonFlag = False) -> None:
    """List the installed games, with their built-in rulesets and the package that adds each."""
    rows = []
    lines = [("Game", "Title", "Rulesets", "Chance", "Secrets", "Package")]
    for name, game in installed_games().items():
        package = entry_points()[name].package
        rows.append({key: getattr(game, key) for key in _KEYS} | {"package": package})
        chance, secrets = ("yes" if fact else "no" for fact in (game.has_chance, game.has_secrets))
        lines.append((name, game.title, ", ".join(game.rulesets), chance, secrets, package))
    if as_json:
        print_json({"games": rows})
    else:
        print_table(lines)
