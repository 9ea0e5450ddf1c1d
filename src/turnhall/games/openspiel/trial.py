"""The process that `vetting.py` starts. It prints why the parameters won't do, if they won't."""

import json
import resource
import sys
from typing import Any

from turnhall.gamekit import Deal, choose
from turnhall.games.openspiel import catalogue, engine

_CPU_SECONDS = 5
_MEMORY_BYTES = 2**30
_GAMES = 3
_MOVES_PER_GAME = 300
_MAX_VIEW_CHARACTERS = 100_000


def _objection(member: str, changed: dict[str, Any]) -> str:
    game, spiel = catalogue.descriptor(member), engine.load(member, changed)
    if objection := catalogue.objection(spiel.get_type()):
        return objection
    if not 2 <= (seats := spiel.num_players()) <= 6:
        return f"a table seats 2 to 6, not {seats}"
    if engine.has_secrets(spiel) and not game.has_secrets:
        return "that would give it secrets"
    if spiel.new_initial_state().is_chance_node() and not game.has_chance:
        return "that would give it chance"
    for number in range(_GAMES):
        state = game.from_setup(changed).start(seats, Deal(key := bytes([number])))
        for index in range(_MOVES_PER_GAME):
            moves = list(state.legal_moves())
            shown = [moves, state.view(state.to_move), state.draw(None)]
            if len(json.dumps(shown)) > _MAX_VIEW_CHARACTERS:
                return "its positions are too large"
            state.picture(None)
            state = state.play(state.to_move, moves[choose(key, "move", index, len(moves))])[0]
            if state.outcome:
                break
    return ""


def _main() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        objection = _objection(sys.argv[1], json.load(sys.stdin))
    except Exception as error:
        # OpenSpiel starts a failed check with the path of its own source file.
        objection = " ".join(word for word in str(error).split() if word[0] != "/") or "it failed"
    print(objection)
    sys.exit(bool(objection))


if __name__ == "__main__":
    _main()
