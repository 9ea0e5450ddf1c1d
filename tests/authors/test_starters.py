import json
import shlex

import pytest

from tests.support.starters import TOOLS
from turnhall.bots.bundle import pack
from turnhall.bots.starters import SOURCE_FILES, starter_files
from turnhall.cli.bot.check import bot_check
from turnhall.cli.bot.new import bot_new
from turnhall.gamekit import Deal
from turnhall.games.registry import game_named, installed_games
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.clock import Clock
from turnhall_workers.play import BotPool, PipedSeat
from turnhall_workers.sandbox import Limits


@pytest.mark.parametrize("game", [*installed_games(), "openspiel:hearts"])
@pytest.mark.parametrize("language", SOURCE_FILES)
def test_a_starter_passes_the_check_in_the_sandbox(language, game, tmp_path, capsys, need, sandbox):
    need(TOOLS[language])
    bot_new(str(tmp_path / "mine"), game_named(game).rulesets[0], language)
    capsys.readouterr()
    bot_check(str(tmp_path / "mine"), move_time_ms=10_000, as_json=True)
    report = json.loads(capsys.readouterr().out)
    assert (report["passed"], report["sandboxed"], report["games"]) == (True, True, [game])
    assert report["language"] == language
    assert "Note" not in report["text"]


@pytest.mark.parametrize("language", SOURCE_FILES)
def test_a_word_starter_reads_escapes_challenges_and_passes(language, build, need, sandbox):
    need(TOOLS[language])
    # The same files as above and in tests/submitting, so that they are compiled once.
    program = build(starter_files("words", "krestoslovitsa", language))
    ruleset = load_ruleset("krestoslovitsa", {"words": ["ёж"], "checking": "challenge"}, None)
    dealt = ruleset.start(2, Deal(draws="ЁЖЪЫЬЬЩ ФЦЧШЭЮЙ"))
    # Python's json writes \u escapes, with a pair for the emoji, and spaces after separators.
    unknown = {"later": [True, False, None, -1.5e3, {}, [], 'a"\\/\n}😀']}
    with BotPool(sandbox) as pool:
        seat = PipedSeat(pool, "mine", program, Limits(), ruleset)

        def answer(state):
            turn = {"time_ms": 10_000, "seed": 1, "scores": [0, 0], "moves": []}
            view = state.view(state.to_move, 1)
            line = json.dumps({"turn": unknown | turn | {"words": view}} | unknown)
            return seat.turn(line.encode(), 10_000, lambda _: line.encode())[0].decode().strip()

        clock = dict.fromkeys(Clock.__struct_fields__, 0)
        start = {"match": "m", "game": "words", "seat": 0, "players": 2, "clock": clock}
        seat.start(json.dumps({"start": start | {"words": ruleset.setup(seat.locate)}}).encode())
        assert answer(dealt) == "8G ЁЖ"
        assert answer(dealt.play(0, "8H ЁЖ")[0]) == "accept"
        assert answer(dealt.play(0, "8H ЖЁ")[0]) == "challenge"
        assert answer(dealt.play(0, "pass")[0]) == "pass"
        assert ": 7 tiles" in seat.finish().decode()


def test_the_commands_that_bot_new_prints_work(turnhall, tmp_path):
    name = '-Ёжик "д\'Арк" 深'
    printed = turnhall("bot", "new", "--game", "dots", "--language", "py", "--", name).stdout
    assert pack(tmp_path / name).manifest.name == name
    check, play, _ = (shlex.split(line)[1:] for line in printed.splitlines()[1:])
    assert f"{name} passes the check." in turnhall(*check).stdout
    assert "(board full, D7)" in turnhall(*play).stdout


def test_bot_new_never_overwrites(turnhall, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/bot.py").write_text("precious")
    assert "already exists" in turnhall("bot", "new", "mine", status=2).stderr
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["precious"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["a", "--language", "jave"], 'Did you mean "java"?'),
        (["a", "--game", "dot"], 'Did you mean "dots"?'),
        (["a@2"], "can't hold '@'"),
        (["я" * 65], "the limit is 64"),
        (["."], "can't be empty"),
    ],
)
def test_bad_use_of_bot_new_makes_nothing(turnhall, tmp_path, arguments, message):
    assert message in turnhall("bot", "new", *arguments, status=2).stderr
    assert not any(tmp_path.iterdir())
