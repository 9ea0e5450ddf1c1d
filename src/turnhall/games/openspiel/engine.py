"""Loading a game of OpenSpiel's, and playing its actions. Only legal ones may be given to it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import pyspiel

Pick = Callable[[Sequence[int], Sequence[float] | None], int]
"""Chooses among actions, by their weights if there are any."""


def load(member: str, options: Mapping[str, Any]) -> Any:
    """Options are in lower case. A default is left out, since it can stand for "work it out"."""
    [kind] = (each for each in pyspiel.registered_games() if each.short_name == member)
    defaults = kind.parameter_specification
    given = {key: options.get(key.lower(), default) for key, default in defaults.items()}
    return pyspiel.load_game(member, {k: v for k, v in given.items() if v != defaults[k]})


def pass_chance(state: Any, pick: Pick) -> None:
    while state.is_chance_node():
        actions, weights = zip(*state.chance_outcomes(), strict=True)
        state.apply_action(pick(actions, weights))


def movers(state: Any) -> list[int]:
    if not state.is_simultaneous_node():
        return [state.current_player()]
    return [seat for seat in range(state.num_players()) if state.legal_actions(seat)]


def apply(state: Any, actions: Mapping[int, int]) -> None:
    """By seat. OpenSpiel wants a 0 from a seat that has nothing to choose."""
    if state.is_simultaneous_node():
        state.apply_actions([actions.get(seat, 0) for seat in range(state.num_players())])
    else:
        state.apply_action(actions[state.current_player()])


def steps(state: Any, history: Sequence[int]) -> Iterator[list[int]]:
    """Play a referee's history on. Each step's actions are yielded before they are applied."""
    rest = iter(history)
    while actions := [*islice(rest, state.num_players() if state.is_simultaneous_node() else 1)]:
        yield actions
        if state.is_simultaneous_node():
            state.apply_actions(actions)
        else:
            state.apply_action(actions[0])


def tells_observation(game: Any) -> bool:
    """Or else the information state. Universal poker's observation lacks the shared cards."""
    kind = game.get_type()
    return bool(kind.provides_observation_string and kind.short_name != "universal_poker")


def observation(state: Any, seat: int) -> str:
    """`str(state)` would show every secret."""
    if tells_observation(state.get_game()):
        return str(state.observation_string(seat))
    return str(state.information_state_string(seat))


def has_secrets(game: Any) -> bool:
    """Whether it hides more than the choices that are being made."""
    information = game.get_type().information
    return bool(information == pyspiel.GameType.Information.IMPERFECT_INFORMATION)
