"""Referees a game sheet: one game, as a person types it from paper."""

from turnhall.files.document import Document
from turnhall.files.names import clean_name
from turnhall.gamekit import Deal, Json, Replayed
from turnhall.games.registry import game_named, installed_games
from turnhall.games.rulesets import ruleset_in
from turnhall.matches.verdict import referee_moves

_KEYS = ("game", "players", "draws", "moves")


def referee_sheet(document: Document, game: str | None, rules: Json) -> Replayed:
    """`game` and `rules` come from the command line, and override the sheet's own."""
    if "bots" in document.data and "moves" not in document.data:
        raise document.error("", "this is a tournament, not a game. Play it with turnhall run.")
    own_keys = {key: each for each in installed_games().values() for key in each.sheet_keys}
    document.check_keys(document.data, (*_KEYS, *own_keys, "rules"))
    for key in _KEYS:
        if key in document.table("rules", {}):
            raise document.error(f"rules.{key}", f'"{key}" belongs above the [rules] line.')
    names = document.texts("players")
    with document.at("players"):
        players = [clean_name(name, "a player's name") for name in names]
    moves = document.texts("moves")
    ruleset = ruleset_in(document, game, rules)
    for key in own_keys.keys() & document.data.keys():
        stated = document.text(key)
        with document.at(key):
            own_keys[key].check_sheet_key(key, stated, ruleset)
    draws = document.text("draws") if "draws" in document.data else None
    if draws is not None and not game_named(ruleset.game).has_chance:
        raise document.error("draws", f"{ruleset.name} has no tiles to draw. Remove this key.")
    key = "draws" if len(players) in ruleset.seat_counts else "players"
    with document.at(key):
        return referee_moves(ruleset, players, Deal(draws=draws), [(None, move) for move in moves])
