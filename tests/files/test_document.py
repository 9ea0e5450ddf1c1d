import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turnhall.errors import InputError
from turnhall.files.document import parse_document

CUP = '''\
Name = "cup # = [1]"  # games = 3
about = """
games = 4
"""
bots = [
  "house:greedy",
  {name = "old", bot = 'v1\\\\'},
]
Move-Time-MS = 100

[[stages]]
format = "Round Robin"
[[stages]]
games = true

[RULES]
aliases = {"Ё" = "Е", Q = "K"}
tile_bonus.7 = 1.5
'''


@pytest.fixture
def cup():
    return parse_document(CUP, "cup.toml")


@pytest.mark.parametrize(
    ("key", "line"),
    [
        ("name", 1),
        ("bots.0", 6),
        ("bots.1.bot", 7),
        ("move_time_ms", 9),
        ("stages.0.format", 12),
        ("stages.1.games", 14),
        ("stages.1.absent", 13),
        ("rules.aliases.Ё", 17),
        ("rules.tile_bonus.7", 18),
    ],
)
def test_an_error_names_the_line_of_its_key(cup, key, line):
    assert str(cup.error(key, "wrong.")) == f"cup.toml, line {line}: wrong."


def test_a_key_that_is_nowhere_names_only_the_file(cup):
    assert str(cup.error("games", "wrong.")) == "cup.toml: wrong."


def test_keys_and_keywords_ignore_case_but_letters_keep_theirs(cup):
    assert cup.integer("move_time_ms") == 100
    assert cup.choice("stages.0.format", ["swiss", "round-robin"]) == "round-robin"
    assert cup.table("rules.aliases") == {"Ё": "Е", "Q": "K"}
    assert cup.flag("rated", True) is True


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (lambda d: d.integer("stages.1.games"), "line 14: games must be a whole number, not true"),
        (lambda d: d.integer("move_time_ms", most=99), "must be at most 99, not 100"),
        (lambda d: d.texts("bots"), "line 7: each item of bots must be text in quotes"),
        (lambda d: d.text("game"), 'the key "game" is missing'),
        (lambda d: d.choice("stages.0.format", ["round-robins"]), 'Did you mean "round-robins"'),
        (
            lambda d: d.check_keys(d.get("stages.1"), ["game"], "stages.1"),
            'line 14: unknown key "games". Did you mean "game"',
        ),
    ],
)
def test_a_wrong_value_says_what_is_wanted(cup, read, message):
    with pytest.raises(InputError, match=message):
        read(cup)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("game = “dots”", "curly quotes"),
        ('moves = ["a1-b1", “a1-a2”]', "curly quotes"),
        ('moves = [“a1-a2”, "a1-b1"]', "curly quotes"),
        ('bot = "C:\\Users\\anna\\bot.py"', "backslash"),
        ("size = 5x5", "text needs quotes"),
        ("game: dots", "not a colon"),
        ("rated = True", "in lower case"),
        ("games = 1,000", "without commas"),
        ("games =\u00a010", "non-breaking"),
        ('moves = ["a" "b"]', "lacks a comma"),
        ('game = "dots', "closing quote"),
        ("```toml", "Markdown"),
        ("first = 2", "given twice"),
    ],
)
def test_a_syntax_error_names_its_line_and_cause(line, cause):
    with pytest.raises(InputError, match=f"^cup.toml, line 2: .*{cause}"):
        parse_document(f"first = 1\n{line}\n", "cup.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = " + "[" * 10_000, "nested"),
        ("a = " + "[" * 20 + "]" * 20, "nested"),
        ("a." * 1_000_000 + "a = 1", "nested"),
        ("x = {" + '"a".' * 500_000 + "a = 1}", "nested"),
        ("a = " + "9" * 100_000, "too long"),
        ("a = 0x" + "f" * 100_000, "too long"),
        ("games = 1\nGames = 2", "given twice"),
    ],
    ids=range(7),
)
def test_hostile_shapes_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_document(text, "cup.toml")


@pytest.mark.parametrize(
    "form", ['a = "{}\\""', "a = '{}'", 'a = """\n"{}""""', "a = '''\n{}''''", "#{}"]
)
def test_keys_are_counted_outside_strings_and_comments(form):
    text = form.format("=" * 60_000) + "\nb = 1\n"
    assert parse_document(text, "cup.toml").integer("b") == 1
    with pytest.raises(InputError, match="more than 50,000 keys"):
        parse_document(text + "[[c]]\n" * 25_000, "cup.toml")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(0, len(CUP)), st.integers(0, 6), st.text("[]{}\"'=.,#\\\n a1", max_size=4))
def test_a_damaged_document_is_read_or_cleanly_refused(at, cut, inserted):
    with contextlib.suppress(InputError):
        document = parse_document(CUP[:at] + inserted + CUP[at + cut :], "cup.toml")
        for key in document.data:
            assert str(document.error(key, "wrong.")).startswith("cup.toml")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("risk = 0,5", "a fraction with a point"),
        ("deadline = 2030-01-31 18:00", "a time with its seconds"),
        ("deadline = 31.01.2030", "a date as 2030-01-31"),
    ],
)
def test_a_local_way_to_write_a_value_is_named(line, said):
    with pytest.raises(InputError, match=said):
        parse_document(line, "cup.toml")


@pytest.mark.parametrize(
    ("value", "has_hint"), [(r".\bot.py", True), (r"lists\ru.txt", True), (r"a b\nc", False)]
)
def test_a_windows_path_that_toml_took_for_escapes_gets_a_hint(value, has_hint):
    error = parse_document(f'bots = ["{value}"]', "cup.toml").error("bots.0", "no such file.")
    assert ("backslash" in str(error)) == has_hint
