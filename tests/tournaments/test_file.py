import datetime
import hashlib
from pathlib import Path

import pytest

from tests.tournaments.playing import Run, by_luck
from turnhall.errors import InputError, OptionError
from turnhall.files.document import parse_document
from turnhall.gamekit import Deal
from turnhall.matches.clock import Clock
from turnhall.tournaments.file import (
    parse_tournament_file,
    placed,
    read_plan,
    read_time_ms,
    read_tournament_file,
)
from turnhall.tournaments.plan import FORMATS, Plan, Stage
from turnhall.tournaments.settings import Settings, check_open_seed

EXAMPLES = Path(__file__).parents[2] / "examples"
BASE = 'game = "dots"\nbots = ["house:greedy", "house:random"]\n'
WORDS = 'game = "classic"\nrules = {words = ["AT", "TO"]}\nentry = "open"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, *files, encoding="utf-8"):
        for name in files:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        (tmp_path / "cup.toml").write_bytes(text.encode(encoding))
        return read_tournament_file(tmp_path / "cup.toml")

    return read


def names(read, bots, *files):
    return [bot.name for bot in read(f'game = "dots"\nbots = {bots}', *files).bots]


def test_the_defaults(read):
    expected = Settings(name="cup", plan=Plan((Stage("round-robin"),)), clock=Clock(1000))
    assert read(BASE).settings == expected
    assert (expected.rated, expected.open_entry, expected.entrants_only) == (True, False, False)
    assert not any(
        (expected.start_time_ms, expected.memory_mb, expected.openings, expected.pace_ms)
    )


def test_defaults_that_hang_on_other_keys(read):
    assert read(BASE + "bank_ms = 5000").settings.clock.move_time_ms == 0
    assert read(BASE + 'format = "ladder"').settings.openings == 4
    assert read(WORDS + 'format = "ladder"').settings.openings == 0
    assert read(WORDS + "seats = 3").settings.plan == Plan(
        (Stage("round-robin", games=3),), seats=3
    )
    assert (
        read(BASE + "seed = 0x10").settings.seed == read(BASE + 'seed = "16"').settings.seed == "16"
    )


def test_every_key(read, tmp_path):
    cup = read(
        """
        name = "Кубок"
        game = "dots"
        games = 4
        seats = 2
        move_time_ms = 50
        bank_ms = 900
        increment_ms = 10
        start_time_ms = 2000
        memory_mb = 128
        openings = 3
        entry = "open"
        deadline = 2030-01-31T18:00:00+03:00
        entries_per_author = 2
        rated = false
        visibility = "entrants"
        pace_ms = 250
        bots = ["house:greedy", "./mine.py", "anna/deep@3", {name = "old", bot = "./v1/"}]
        [rules]
        size = "3x3"
        max_replays = 1
        [[stages]]
        format = "swiss"
        rounds = 5
        groups = 2
        advance = 2
        [[stages]]
        format = "single-elimination"
        games = 6
        third_place = true
        """,
        "mine.py",
        "v1/bot.py",
    )
    stages = Stage("swiss", 4, 5, False, 2, 2), Stage("single-elimination", 6, third_place=True)
    assert cup.ruleset.options()["size"] == "3x3"
    assert cup.settings == Settings(
        name="Кубок",
        plan=Plan(stages, 2, 1),
        clock=Clock(50, 900, 10),
        start_time_ms=2000,
        memory_mb=128,
        openings=3,
        pace_ms=250,
        deadline_ms=1000 * datetime.datetime(2030, 1, 31, 15, tzinfo=datetime.UTC).timestamp(),
        open_entry=True,
        entries_per_author=2,
        rated=False,
        entrants_only=True,
    )
    assert [(bot.name, bot.reference, bot.path) for bot in cup.bots] == [
        ("", "house:greedy", None),
        ("mine", "./mine.py", tmp_path / "mine.py"),
        ("", "anna/deep@3", None),
        ("old", "./v1/", tmp_path / "v1"),
    ]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (BASE + "game_count = 4", 3, 'unknown key "game_count". Did you mean "game'),
        (BASE + 'format = "swis"', 3, 'Did you mean "swiss"?'),
        (BASE + "games = 3", 3, "even number"),
        (BASE + 'games = "ten"', 3, "whole number"),
        (BASE + "games = 20_000_000", 3, "limit is 10,000,000"),
        (BASE + "seats = 3", 3, "dots is for 2"),
        (BASE + "move_time_ms = 0", 3, "at least 1"),
        (BASE + "increment_ms = 5", 3, "bank_ms"),
        (BASE + "seed = 1.5", 3, "seed must be"),
        (BASE + "seed = true", 3, "seed must be"),
        (BASE + 'name = "a\\u001b[2J"', 3, "can't hold"),
        (BASE + 'visibility = "entrant"', 3, 'Did you mean "entrants"?'),
        (BASE + "deadline = 2030-01-31", 3, 'entry = "open"'),
        (BASE + 'entry = "open"\ndeadline = "Friday"', 4, "date and time"),
        (BASE + 'entry = "open"\ndeadline = 18:00:00', 4, "date and time"),
        (BASE + 'starts = "soon"', 3, "starts must be a date and time"),
        (BASE + "deadline = 2030-01-31\nstarts = 2030-01-31", 4, "before the deadline"),
        pytest.param(BASE + f'description = "{"я" * 9000}"', 3, "16 KB", id="description"),
        (BASE + "[[stages]]\npace_ms = 100_000_000", 4, "must be from 0"),
        (BASE + "hold = true\n[[stages]]", 3, "belongs to one stage"),
        (BASE + "[[stages]]\nstarts = 2030-01-31", 4, "Move it above"),
        (BASE + 'entry = "open"\nseed = 7', 4, "guessed"),
        (BASE + "[rules]\nseed = 7", 4, "Move it above"),
        (BASE + '[rules]\nsize = "1x1"', 4, "1x1"),
        (BASE + "stages = []", 3, "0 stages"),
        (BASE + "stages = [1]", 3, "a table"),
        (BASE + "[[stages]]\n\ngames = 3", 5, "even number"),
        (BASE + "games = 3\n[[stages]]", 3, "even number"),
        (BASE + "rounds = 3\n[[stages]]", 3, "belongs to one stage"),
        (BASE + "[[stages]]\nadvance = 2\n[[stages]]\ngrups = 1", 6, 'Did you mean "groups"?'),
        (BASE + "[[stages]]\nadvance = 3\n[[stages]]", 4, "only 2 bots"),
        (BASE + "[[stages]]\n[[stages]]", 3, "another stage follows"),
        (WORDS + "openings = 2", 4, "no openings"),
        ('game = "dots"\nbots = ["house:greedy"]', 2, "needs 2 bots"),
        ('game = "dots"\nbots = []\nformat = "ladder"', 2, "needs 2 bots"),
        ('game = "dots"\nbots = [\n"house:greedy",\n"house:gredy"]', 4, 'Did you mean "greedy"?'),
        ('game = "dots"\nbots = ["greedy"]', 2, 'Did you mean "house:greedy"?'),
        ('game = "dots"\nbots = [\n"./mien.py"]', 3, 'Did you mean "mine.py"?'),
        ('game = "dots"\nbots = ["bots/gone.py"]', 2, "is not there"),
        ('game = "dots"\nbots = ["*.rs"]', 2, "matches no bot"),
        ('game = "dots"\nbots = [7]', 2, "text in quotes"),
        ('game = "dots"\nbots = [{name = "a"}]', 2, '"bot" is missing'),
        ('game = "dots"\nbots = [{name = "a", bot = "*.py"}]', 2, "is a glob"),
        ('game = "dots"\nbots = [{name="a", bot="a/b"},\n{name="a", bot="c/d"}]', 3, "two bots"),
        ('game = "dots"\nbots = [' + '"a/b",' * 1025 + "]", 2, "limit is 1,024"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_an_error_names_the_file_and_the_line(read, text, line, words):
    with pytest.raises(InputError) as refusal:
        read(text, "mine.py")
    assert f"cup.toml, line {line}: " in str(refusal.value)
    assert words in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, encoding):
    text = 'Name = "Зимний кубок"\r\nGame = "Dots"\r\nFormat = "Single Elimination"\r\n'
    cup = read(text + "Bots = ['House:Greedy', 'a\\b.py']\r\n", "a/b.py", encoding=encoding)
    assert (cup.settings.name, cup.settings.plan.stages[0].format) == (
        "Зимний кубок",
        "single-elimination",
    )
    assert (cup.bots[0].reference, cup.bots[1].name) == ("house:greedy", "b")


def test_a_deadline_without_an_offset_is_local_and_a_date_runs_to_its_end(read):
    def deadline(text):
        cup = read(f'{BASE}entry = "open"\ndeadline = {text}')
        return datetime.datetime.fromtimestamp(cup.settings.deadline_ms / 1000, datetime.UTC)

    assert deadline('"2030-01-31 18:00"') == datetime.datetime(2030, 1, 31, 18).astimezone()
    assert deadline("2030-01-31") == deadline('"2030-01-31"') == deadline("2030-01-31T23:59:59")


def test_a_plan_and_a_time_are_read_from_a_table_of_another_file(read):
    ruleset = read(BASE).ruleset
    text = """[final]
        starts = 2030-01-31T00:00:00Z
        games = 4
        pace_ms = 9
        [[final.stages]]
        advance = 2
        pace_ms = 0
        [[final.stages]]
        hold = true"""
    document = parse_document(text, "contest.toml")
    stages = read_plan(document, ruleset, "final.").stages
    assert [(s.games, s.pace_ms, s.hold) for s in stages] == [(4, 0, False), (4, 9, True)]
    assert read_time_ms(document, "final.starts") == 1_896_048_000_000
    assert str(placed(document, "stages.1.games", "no.", "final.")) == "contest.toml, line 3: no."
    with pytest.raises(InputError, match='line 10: unknown key "pace"'):
        read_plan(parse_document(f"{text}\npace = 1", "contest.toml"), ruleset, "final.")


def test_a_glob_adds_in_sorted_order_the_bots_not_listed_otherwise(read):
    files = ("b/c.py", "b/a.js", "b/new.py", "b/notes.txt", "b/__pycache__/c.pyc", "b/d/bot.py")
    assert names(read, '["b/new.py", "b/*"]', *files) == ["new", "a", "c", "d"]


def test_a_glob_finds_a_bot_whose_manifest_notepad_saved(read, tmp_path):
    (tmp_path / "b/gem").mkdir(parents=True)
    (tmp_path / "b/gem/bot.toml.txt").write_text('run = "ruby gem.rb"')
    assert names(read, '["b/*"]', "b/a.py", "b/c.py", "b/gem/gem.rb") == ["a", "c", "gem"]


def test_clashing_stems_are_named_by_their_folders(read):
    files = ("anna/bot.py", "boris/bot.py", "x/deep.py", "x/one.c", "x/one.js")
    assert names(read, '["*/*.*"]', *files) == ["anna", "boris", "deep", "x-one.c", "x-one.js"]
    assert names(read, '["x/deep.py", "x/deep.py"]') == ["deep", "deep-2"]
    assert names(read, '["x/deep.py", {name = "deep", bot = "house:strong"}]') == ["x", "deep"]


def test_a_folder_is_named_by_its_manifest_unless_that_clashes(read, tmp_path):
    for folder in ("v1", "v2"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "bot.toml").write_text('name = "deep"\nrun = "python deep.py"')
    assert names(read, '["v1", "house:random"]') == ["deep", ""]
    assert names(read, '["v1", "v2"]') == ["v1", "v2"]


def test_a_path_that_exists_wins_over_a_submitted_bot(read, tmp_path):
    cup = read('game = "dots"\nbots = ["anna/deep", "boris/deep"]', "anna/deep/bot.py")
    assert [bot.path for bot in cup.bots] == [tmp_path / "anna/deep", None]


@pytest.mark.parametrize("bot", ["./mine.py", "*", "../up", "~/mine"])
def test_a_document_with_no_folder_may_name_no_file(bot):
    document = parse_document(f'game = "dots"\nbots = ["anna/deep", "{bot}"]', "the form")
    with pytest.raises(InputError, match=r"the form, line 2: .* can't be read from here"):
        parse_tournament_file(document)


@pytest.mark.parametrize(
    "seed", ["7", "winter-cup", "0" * 64, "1234567890" * 5, "abcdefghijklmnopqrstuvwxyz0123456789"]
)
def test_open_entry_refuses_a_guessable_seed(seed):
    with pytest.raises(OptionError, match="random characters"):
        check_open_seed(seed)


def test_open_entry_takes_a_random_seed(read):
    for number in range(50):
        digits = hashlib.sha256(bytes(number)).hexdigest()[:32]
        seed = digits if number % 2 else str(int(digits, 16))
        assert read(f'{BASE}entry = "open"\nseed = "{seed}"').settings.seed == seed


def test_the_examples_load_play_out_and_cover_every_format():
    cups = {path.stem: read_tournament_file(path) for path in EXAMPLES.glob("*.toml")}
    for name, cup in cups.items():
        run = Run(cup.settings.plan, len(cup.bots), by_luck(1)).play(100)
        assert run.played and bool(run.waiting) == (name == "ladder")
    assert {name: cups[name].settings.plan.stages[0].format for name in FORMATS} == {
        f: f for f in FORMATS
    }
    assert len(cups["stages"].settings.plan.stages) == 2

    erudit = cups["erudit"].ruleset.options()
    assert (erudit["redeem"], erudit["tile_bonus"]) == ("any", {"7": 15})
    assert erudit["aliases"] == {"Ё": "Е"}
    start = cups["ukrainian"].ruleset.start(2, Deal(draws="ҐАНОКЇЄ"))
    assert start.play(0, "8H ҐАНОК")[1].points > 0
