import hashlib
import json
from random import Random

import pytest
from typer.testing import CliRunner

from turnhall.cli.main import build_app
from turnhall.gamekit import Deal
from turnhall.games.registry import game_named
from turnhall.games.rulesets import options_json
from turnhall.matches.record import Record, RecordedMove, RecordedRuleset


@pytest.fixture
def turnhall():
    """Runs a command in this process."""

    def run(*arguments):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(build_app(words), words, catch_exceptions=False)

    return run


@pytest.fixture
def verify(turnhall, tmp_path):
    """Saves a file and returns the exit status and JSON of `turnhall verify`."""

    def run(name, content, *options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        result = turnhall("verify", path, "--json", *options)
        return result.exit_code, json.loads(result.stdout)

    return run


@pytest.fixture(scope="session")
def play_record():
    """Plays a two-player game with `choose(state, random)`, and returns its record."""

    def play(ruleset, choose, seed=0):
        key, random, moves = bytes([seed]) * 32, Random(seed), []
        state = ruleset.start(2, Deal(key=key))
        while state.outcome is None:
            state, ruling = state.play(state.to_move, choose(state, random))
            moves.append(RecordedMove(ruling.seat, ruling.move, ruling.points))
        return Record(
            ruleset=RecordedRuleset(ruleset.name, ruleset.game, options_json(ruleset)),
            players=["anna k", "Борис"],
            key=key.hex() if game_named(ruleset.game).has_chance else "",
            key_hash=hashlib.sha256(key).hexdigest(),
            moves=moves,
            scores=list(state.outcome.scores),
            winners=list(state.outcome.winners),
            reason=state.outcome.reason,
        )

    return play
