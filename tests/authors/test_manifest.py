import pytest

from turnhall.bots.manifest import Manifest, read_manifest
from turnhall.errors import InputError


@pytest.fixture
def read(make_folder):
    return lambda files, name="fallback": read_manifest(make_folder(files), name, "mine/")


def test_a_bot_that_says_nothing_gets_the_defaults(read):
    assert read({"x.py": "pass"}) == Manifest("fallback", (), (), (), 20, "python", "x.py")


def test_bot_toml_gives_every_key(read):
    text = """
        name = "Ёжик"
        games = ["classic", "Dots", "krestoslovitsa"]
        build = ["make", "two words"]
        run = "./bot --name 'a b'"
        placements = 0
    """
    assert read({"bot.toml": text}) == Manifest(
        "Ёжик",
        ("classic", "dots", "krestoslovitsa"),
        ("./bot", "--name", "a b"),
        ("make", "two words"),
        0,
    )


@pytest.mark.parametrize("command", ["cd src && make", "cc *.c", "DEPTH=3 ./bot", "a | b"])
def test_shell_syntax_goes_to_a_shell(read, command):
    assert read({"bot.toml": f'run = "{command}"'}).run == ("sh", "-ec", command)


@pytest.mark.parametrize(
    "file, text",
    [
        ("a.py", "# turnhall: placements = 3"),
        ("a.py", "import sys  #turnhall:placements=3 # few"),
        ("a.py", '"""\nturnhall: placements = 3\n"""'),
        ("a.py", '"""turnhall: placements = 3"""'),
        ("a.js", "\ufeff// Turnhall: placements = 3\r\n"),
        ("a.c", "/* turnhall: placements = 3 */"),
        ("a.java", "/**\n * turnhall: placements = 3\n */"),
        ("a.rs", "//! turnhall: placements = 3"),
        ("script", "#!/bin/sh\n# turnhall: placements = 3"),
    ],
)
def test_a_comment_gives_a_key(read, file, text):
    assert read({file: text}).placements == 3


def test_text_in_a_comment_needs_no_quotes(read):
    manifest = read({"a.py": "# turnhall: games = dots, classic\n# turnhall: name = Deep Box"})
    assert (manifest.name, manifest.games) == ("Deep Box", ("dots", "words"))


@pytest.mark.parametrize(
    "text", ["# turnhall: games = dots  # so far", "// turnhall: games = dots // x"]
)
def test_a_remark_after_unquoted_text_is_no_part_of_it(read, text):
    assert read({"a.py": text}).games == ("dots",)


def test_a_string_in_the_code_is_no_comment(read):
    assert read({"a.py": 'print("# turnhall: placements = 3")'}).placements == 20


def test_run_may_name_the_main_source_and_bot_toml_wins_over_its_comments(read):
    comments = "// turnhall: placements = 3\n// turnhall: name = inner"
    manifest = read({"bot.toml": 'run = "./b.rs"\nname = "outer"', "a.rs": "", "b.rs": comments})
    assert manifest == Manifest("outer", (), (), (), 3, "rust", "b.rs")


@pytest.mark.parametrize(
    "files, source",
    [
        (["deep.cpp", "deep.h", "README.md"], "deep.cpp"),
        (["main.py", "search.py"], "main.py"),
        (["Bot.java", "Board.java"], "Bot.java"),
    ],
)
def test_the_obvious_source_is_the_bot(read, files, source):
    assert read(dict.fromkeys(files, "")).source == source


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_bot_toml_reads_as_notepad_saves_it(read, encoding):
    text = 'name = "Забор"\r\nrun = "python a.py"\r\n'
    manifest = read({"Bot.toml.txt": text.encode(encoding)})
    assert (manifest.name, manifest.run) == ("Забор", ("python", "a.py"))


def test_a_name_taken_from_a_file_is_mended(read):
    assert read({"a.py": ""}, "me@home\x1b" + "x" * 99).name == "me-home-" + "x" * 56


@pytest.mark.parametrize(
    "files, message",
    [
        ({"bot.toml": 'run = "x"\ngame = "dots"'}, 'bot.toml, line 2: unknown key "game". Did you'),
        (
            {"bot.toml": 'run = "x"\n\ngames = ["dost"]'},
            'line 3: unknown game "dost". Did you mean',
        ),
        ({"bot.toml": 'run = "x"\nplacements = -1'}, "line 2: placements must be at least 0"),
        ({"bot.toml": 'run = "x"\nname = "a/b"'}, "line 2: a bot's name can't hold '/'"),
        ({"bot.toml": "run = python bot.py"}, "mine/bot.toml, line 1: text needs quotes"),
        ({"bot.toml": "run = 3"}, "line 1: run must be text"),
        ({"bot.toml": "run = []"}, "line 1: run is empty"),
        ({"bot.toml": 'run = "x \'y"'}, "line 1: run has an unclosed quote"),
        ({"bot.toml": 'run = "x\\u0000"'}, "line 1: run can't hold a zero byte"),
        ({"bot.toml": 'name = "x"'}, 'mine/bot.toml: the key "run" is missing'),
        ({"bot.toml": 'build = "make"', "a.c": ""}, 'line 1: a bot that has "build" also needs'),
        ({"bot.toml": "#" * 70_000}, "larger than the limit of 64 KB"),
        ({"a.py": "\n\n# turnhall: placement = 0"}, 'mine/a.py, line 3: unknown key "placement"'),
        ({"a.py": "\n# turnhall: placements = few"}, "a.py, line 2: placements must be a whole"),
        ({"bot.toml": "", "a.py": "\n# turnhall: games = go"}, "a.py, line 2: unknown game"),
        ({"a.py": "# turnhall: name = a\n# turnhall: name = b"}, "line 2: this key or table is"),
        ({"a.py": "", "b.py": ""}, "mine has no bot.toml, and any of a.py, b.py could be the bot"),
        ({"notes.txt": ""}, "it has no source file"),
    ],
)
def test_an_error_says_where_and_what(read, files, message):
    with pytest.raises(InputError) as refusal:
        read(files)
    assert message in str(refusal.value)
