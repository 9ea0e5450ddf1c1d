import json

import pytest

from turnhall.matches.clock import Clock
from turnhall_workers.builds import check_bot

FIRST_FREE = 'print(message["turn"]["dots"]["free"][0], flush=True)'
PATIENT = Clock(10_000)


def bot(turn=FIRST_FREE, end="pass", ready='print("ready", flush=True)', top=""):
    return f"""import json, sys, time
{top}
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        start = message["start"]
        {ready}
    elif "turn" in message:
        {turn}
    else:
        {end}
"""


@pytest.fixture
def check(build, sandbox):
    def checked(source, games=("dots",), clock=PATIENT):
        source += f"\n# turnhall: games = {list(games)}\n"
        return check_bot(build({"mine.py": source}), sandbox, clock=clock)

    return checked


def test_a_bot_that_names_no_game_needs_only_one(check):
    report = check(bot(), games=())
    assert (report.passed, report.games) == (True, ("dots",))
    assert report.text.endswith("mine can play dots, but failed in krestoslovitsa.")
    assert 'put games = ["dots"]' in report.text


def test_a_crash_in_one_game_is_shown_though_the_other_is_survived(check):
    report = check(bot('print("pass", flush=True) if "words" in start else 1 / 0'), games=())
    assert (report.passed, report.games) == (True, ("words",))
    assert "ZeroDivisionError" in report.text and "passes" not in report.text
    assert "\nmine can play krestoslovitsa, but failed in dots" in report.text


def test_a_bot_that_computes_too_long_is_not_asked_whether_it_flushes(check):
    report = check(bot("while True: pass"), clock=Clock(100))
    assert "Stop searching sooner" in report.text and "flush" not in report.text


def test_a_bot_must_play_every_game_that_it_names(check):
    report = check(bot(), games=("dots", "words"))
    assert (report.passed, report.games) == (False, ("dots",))
    assert "List those that it does" in report.text


def test_a_bot_is_tried_on_the_rulesets_that_it_names(check):
    english_only = bot(
        'assert message["turn"]["words"]["rack"].isascii(); print("pass", flush=True)'
    )
    report = check(english_only, games=("classic",))
    assert (report.passed, report.games) == (True, ("words",))
    assert report.text.startswith("classic: passed.")
    assert not check(english_only, games=("classic", "krestoslovitsa")).passed


def test_a_new_bot_names_the_ruleset_that_was_asked_for(turnhall):
    turnhall("bot", "new", "mine", "--game", "classic")
    assert turnhall("bot", "check", "mine").stdout.startswith("classic: passed.")


def test_a_bot_can_ask_for_its_user_name(check):
    assert check(bot(top="import getpass; getpass.getuser()")).passed


def test_one_fault_in_every_game_is_told_once(check):
    report = check("def broken(:", games=())
    assert (report.passed, report.games) == (False, ())
    assert report.text.count("SyntaxError") == 1


@pytest.mark.parametrize(
    "source, expected",
    [
        (bot("1 / 0"), ["mine forfeits at move 1 (crash)", "ZeroDivisionError", "own code"]),
        ("def broken(:", ["(no_start)", "SyntaxError", "own code"]),
        (bot('print("thinking\\x1b[2J", flush=True)'), ["(bad_output)", "standard error"]),
        (bot('print("a1-b1", flush=True)'), ["(illegal_move)", "LINE_TAKEN, D2"]),
        (bot("hog = b'x' * (900 << 20); time.sleep(9)"), ["(memory)", "smaller tables"]),
        (bot(top="import no_such_library"), ["(no_start)", "wheels/"]),
        (bot(top="open('notes', 'w')"), ["only in /tmp"]),
        (bot(top="open('weights.bin')"), ["sees only its own files"]),
        ("import turnhall.sdk", ["(no_start)", "run(choose)"]),
        (bot(f"assert start['seat'] == 0; {FIRST_FREE}"), ["second game, in seat 1"]),
    ],
    ids=range(10),
)
def test_a_fault_is_named_with_its_cure(check, source, expected):
    report = check(source)
    assert not report.passed
    assert [words for words in expected if words not in report.text] == [], report.text
    assert "\x1b" not in report.text


def test_a_move_that_is_not_flushed_gets_the_hint(check):
    report = check(bot(FIRST_FREE.replace(", flush=True", "")), clock=Clock(100))
    assert "(timeout): no answer in 100 ms" in report.text
    assert "flush" in report.text


def test_an_sdk_bot_that_prints_its_own_answers_is_told_why_they_are_lost(check, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_BOT_START_MS", "2000")
    assert "must play through run()" in check(bot(top="import turnhall.sdk")).text


@pytest.mark.parametrize(
    "source, note",
    [
        (bot(end="sys.exit()"), "had to be started again"),
        (
            bot(f"assert start['dots']['rows'] == 5; {FIRST_FREE}"),
            "but failed in dots with --rule size=3x4",
        ),
        (bot('print("resign", flush=True)'), "It resigned"),
    ],
    ids=range(3),
)
def test_a_weakness_is_a_note(check, source, note):
    report = check(source)
    assert report.passed
    assert note in report.text


def test_a_slow_bots_games_are_cut_short(check, monkeypatch):
    monkeypatch.setattr("turnhall_workers.builds.trial._THOUGHT_MS", 10)
    assert "passed. 2 moves in 2 games" in check(bot(f"time.sleep(0.05); {FIRST_FREE}")).text


def test_stray_prints_in_an_sdk_bot_are_harmless(check):
    source = """from turnhall.sdk import run
print("loading", flush=True)
run(lambda turn: print("thinking", flush=True) or turn.legal_moves()[0])
"""
    report = check(source, games=())
    assert (report.passed, report.games) == (True, ("dots", "words"))


def test_the_command_exits_1_for_the_bots_fault_and_2_for_bad_use(turnhall, tmp_path):
    (tmp_path / "mine.py").write_text(bot("1 / 0"))
    report = json.loads(
        turnhall("bot", "check", "mine.py", "--game=dots", "--json", status=1).stdout
    )
    assert (report["name"], report["passed"]) == ("mine", False)
    assert "no such file" in turnhall("bot", "check", "other.py", status=2).stderr
    assert "--game" in turnhall("bot", "check", "mine.py", "--rule", "size=3x3", status=2).stderr


def test_the_command_shows_a_failed_build(turnhall, make_folder):
    folder = make_folder({"bot.toml": 'build = "echo no luck; exit 4"\nrun = "true"'}, "deep")
    printed = turnhall("bot", "check", folder, status=1).stdout
    assert printed.startswith("deep does not build.\nThe build failed (exit status 4)")
    assert printed.endswith("\nno luck\n")


def test_the_command_takes_rules_and_says_when_there_is_no_sandbox(turnhall, tmp_path):
    (tmp_path / "mine.py").write_text(bot(top="# turnhall: games = dots"))
    done = turnhall("bot", "check", "mine.py", "--rule", "size=2x2", "--no-sandbox")
    assert "dots size=2x2: passed. 4 moves in 2 games" in done.stdout
    assert "your own rights" in done.stderr
