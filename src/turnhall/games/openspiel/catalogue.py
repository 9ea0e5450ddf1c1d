"""Which of OpenSpiel's games can be refereed fairly, and a descriptor for each."""

from functools import cache
from typing import Any

import pyspiel

from turnhall.gamekit import Game, InputError, Option, SimpleDescriptor, shown, suggestion
from turnhall.games.openspiel.rules import SpielGame

_Type = pyspiel.GameType
_COOPERATIVE = "its players win or lose together, so a match has no winner"
# What a game's declared type doesn't tell.
_REFUSED = {
    "bridge": "scoring a deal takes a solver longer than a bot has for a move",
    "dou_dizhu": "what it tells a player leaves out the cards to beat",
    "lewis_signaling": _COOPERATIVE,
    "pathfinding": "its standard map is for one player",
    "quoridor": "OpenSpiel itself warns that its rules have known faults",
    "repeated_leduc_poker": "what it tells a player shows the cards that others have folded",
    "trade_comm": _COOPERATIVE,
}


@cache
def _types() -> dict[str, Any]:
    return {each.short_name: each for each in pyspiel.registered_games()}


def objection(kind: Any) -> str:
    """Why a game of this `pyspiel.GameType` is refused, if it is."""
    if kind.max_num_players < 2:
        return "it is for one player"
    if not kind.default_loadable or kind.short_name.startswith("python_"):
        return "it is made from a file, another game or Python code"
    if kind.utility == _Type.Utility.IDENTICAL:
        return _COOPERATIVE
    if kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC:
        return "it draws its own chance, so a match could not be replayed"
    return _REFUSED.get(kind.short_name, "")


def supported() -> list[str]:
    return sorted(name for name, kind in _types().items() if not objection(kind))


def descriptor(member: str) -> Game:
    if (kind := _types().get(member)) is None:
        hint = suggestion(member[:60], supported()) or " `turnhall games` lists them."
        raise InputError(f"OpenSpiel has no game {shown(member)}.{hint}")
    if why := objection(kind):
        raise InputError(f"openspiel:{member} can't be refereed here: {why}.")
    defaults = {
        key.lower(): default
        for key, default in kind.parameter_specification.items()
        if isinstance(default, bool | int | float | str) and not hasattr(SpielGame, key)
        # Whoever chose a file could read any of the server's.
        if "file" not in key
    }
    title = kind.long_name.replace("_", " ")
    facts = {
        "__module__": SpielGame.__module__,
        "name": f"openspiel:{member}",
        "title": f"{title} (OpenSpiel)",
        "member": member,
        "parameters": defaults,
        "has_chance": kind.chance_mode != _Type.ChanceMode.DETERMINISTIC,
    }
    options = {key: Option(default) for key, default in defaults.items()}
    game = SimpleDescriptor(type(member, (SpielGame,), facts | options))
    game.has_secrets = (
        kind.information != _Type.Information.PERFECT_INFORMATION
        or kind.dynamics == _Type.Dynamics.SIMULTANEOUS
    )
    return game
