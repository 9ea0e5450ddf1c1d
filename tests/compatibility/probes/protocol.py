"""The lines that a bot is sent in each game, and the result of `play --json`."""

import json

from tests.compatibility.frozen import Facts
from tests.support.processes import run_cli

_GAMES = {
    "dots": ("--rule", "size=3x3"),
    "krestoslovitsa": ("--rule", "checking=challenge", "--rule", 'aliases={"Ё" = "Е"}'),
}


def protocol_facts(scene):
    facts = Facts()
    for game, rules in _GAMES.items():
        options = ("--seed", 1, "--move-time-ms", 60_000, "--protocol", "--json")
        done = run_cli("play", game, "both.py", "both.py", *rules, *options, cwd=scene.folder)
        result = json.loads(done.stdout)
        assert not any(move["forfeit"] for move in result["moves"]), "an answer was refused"
        assert {move["remark"] for move in result["moves"]} == {"a remark"}
        facts.add_json(f"play {game}", result)
        for line in done.stderr.splitlines():
            if message := line.partition("> {")[2]:
                facts.add_json(f"to a bot in {game}", json.loads("{" + message))
    return facts
