"""Referees a game sheet: one game, as a person types it from paper."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from turnhall.files.document import Document
from turnhall.files.names import clean_name
from turnhall.files.notices import held_notices
from turnhall.gamekit import RESIGN, Deal, Game, InputError, Json, Replayed, Ruleset, Ruling
from turnhall.games.registry import game_named, installed_games
from turnhall.games.rulesets import Recipe, former_name, recipe_in
from turnhall.matches.verdict import referee_moves

_KEYS = ("game", "players", "draws", "opening", "moves", "best")
# An exported sheet notes a forfeit's cause in a comment.
_RESIGNATION = re.compile(r'"resign",?[ \t]*(?:# forfeit: (\w+))?')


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
    recipe = recipe_in(document, game, rules)
    stated = {key: each for key, each in own_keys.items() if key in document.data}
    ruleset = _stated_ruleset(document, recipe, stated) if stated else recipe.build()
    draws = document.text("draws") if "draws" in document.data else None
    if draws is not None and not game_named(ruleset.game).has_chance:
        raise document.error("draws", f"{ruleset.name} has no tiles to draw. Remove this key.")
    key = "draws" if len(players) in ruleset.seat_counts else "players"

    def replay(under: Ruleset) -> Replayed:
        return referee_moves(under, players, Deal(draws=draws), [(None, move) for move in moves])

    def replay_formerly() -> Replayed | None:
        with suppress(InputError):
            if not stated and (former := recipe.build_former()):
                return replay(former)
        return None

    with document.at(key):
        replayed = replay(ruleset)
    notices = game_named(ruleset.game).sheet_notices(recipe.base, replayed, replay_formerly)
    replayed.verdict.notices = notices
    replayed.verdict.opening = _opening_length(document, len(moves))
    return replayed


def sheet_fit(document: Document, game: str | None = None, rules: Json | None = None) -> float:
    """How much of a game one reading of a sheet makes. Misread words are refused or withdrawn."""
    verdict = referee_sheet(document, game, rules or {}).verdict
    sound = sum(ruling.outcome != "withdrawn" for ruling in verdict.rulings)
    return (sound + 0.1) / (len(document.texts("moves")) + 0.1)


def _opening_length(document: Document, moves: int) -> int:
    length = document.data.get("opening", 0)
    if type(length) is not int or not 0 <= length <= moves:
        message = f'"opening" is how many of the first moves the referee made, from 0 to {moves}.'
        raise document.error("opening", message)
    return length


def noted_forfeits(text: str, rulings: Sequence[Ruling]) -> dict[int, str]:
    resignations = [at for at, ruling in enumerate(rulings) if ruling.move == RESIGN]
    causes = _RESIGNATION.findall(text.partition("\nmoves = [")[2])
    return {at: cause for at, cause in zip(resignations, causes, strict=False) if cause}


def _stated_ruleset(document: Document, recipe: Recipe, stated: Mapping[str, Game]) -> Ruleset:
    """The ruleset that agrees with the `sheet_keys`. It may be one of an earlier release."""

    def checked(ruleset: Ruleset) -> Ruleset:
        for key, game in stated.items():
            text = document.text(key)
            with document.at(key):
                game.check_sheet_key(key, text, ruleset)
        return ruleset

    def named(ruleset: Ruleset) -> Ruleset:
        if ruleset.name == former_name(recipe.base):
            # It was exported under the plain name, and spells out what was then the default.
            ruleset.name = recipe.base
        return ruleset

    try:
        with held_notices():
            return checked(named(recipe.build()))
    except InputError:
        with suppress(InputError):
            if former := recipe.build_former():
                return checked(former)
        # Told what is stated, a game may find it by reading its files as it once did.
        with suppress(InputError):
            return checked(recipe.build({key: document.text(key) for key in stated}))
        with suppress(InputError):
            # For its notices, which may say why it differs.
            recipe.build()
        raise
