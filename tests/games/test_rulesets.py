import pytest

from turnhall.errors import InputError, OptionError
from turnhall.files.document import parse_document, read_document
from turnhall.games.rulesets import load_ruleset, parse_rule_options, ruleset_id, ruleset_in


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("game", "rules", "name"),
    [
        (" DOTS", {}, "dots"),
        ("dots", {"size": "5×5", "Tie": "Draw"}, "dots"),
        ("dots", {"size": "4X4", "tie": "draw"}, "dots size=4x4"),
        ("dots", {"tie": "replay", "size": "4x4"}, "dots size=4x4 tie=replay"),
        ("classic", {"lexicon": "EN-Clean", "rack_size": 7}, "classic"),
        ("classic", {"lexicon": "EN", "rack_size": 7}, "classic lexicon=en"),
        ("classic", {"board": "Plain"}, "classic board=plain"),
        (
            "classic",
            {"lexicon": "en", "keep_names": False},
            "classic keep_names=false lexicon=en",
        ),
    ],
)
def test_a_name_says_what_differs_from_the_built_in(game, rules, name):
    assert load_ruleset(game, rules, None).name == name


def test_a_name_that_cannot_say_everything_is_short_and_distinct():
    rules = {"checking": "challenge", "failed_challenge": "points", "ending": "blocked"}
    names = {load_ruleset("classic", rules | {"words": [w]}, None).name for w in ("cat", "dog")}
    assert len(names) == 2
    assert {len(name) for name in names} == {64}


def test_the_id_follows_the_options_and_not_their_spelling():
    ids = [ruleset_id(load_ruleset("dots", {"size": s}, None)) for s in ("5x5", "5 X 5", "5x4")]
    # Stored leaderboards are found by this id, so it must never change.
    assert ids[0] == ids[1] == "acfff0f5a8959d0b" != ids[2]


def test_each_key_replaces_the_inherited_one_and_paths_follow_their_own_file(tmp_path):
    write(
        tmp_path,
        {
            "club/base.toml": 'extends = "classic"\nlexicon = "list"\ntile_bonus = {5 = 1, 6 = 2}',
            "club/list": "cat\ndog\n",
            "house.toml": 'extends = "club\\\\base.toml"\nname = "House"\ntile_bonus = {7 = 15}',
            "extra.txt": "emu\n",
            "cup.toml": 'game = "house.toml"\n[rules]\nadd_words = "extra.txt"',
        },
    )
    ruleset = ruleset_in(read_document(tmp_path / "cup.toml"))
    assert ruleset.lexicon.words() == ["CAT", "DOG", "EMU"]
    assert ruleset.options()["tile_bonus"] == {"7": 15}
    assert ruleset.name.startswith("House add_words (")
    assert load_ruleset("house.toml", {}, tmp_path).name == "House"
    assert load_ruleset("house.toml", {"words": ["ox"]}, tmp_path).lexicon.words() == ["OX"]


def test_a_file_is_named_by_its_stem_but_cannot_pose_as_a_built_in(tmp_path):
    text = 'extends = "dots"\nsize = "3x3"'
    write(tmp_path, {"small.toml": text, "dots.toml": text, "same.toml": 'extends = "dots"'})
    names = [load_ruleset(f"{stem}.toml", {}, tmp_path).name for stem in ("small", "dots", "same")]
    assert names == ["small", "dots size=3x3", "dots"]


@pytest.mark.parametrize(
    ("cup", "house", "message"),
    [
        ('\ngame = "dot"', "", 'cup.toml, line 2: unknown game "dot". Did you mean "dots"'),
        ('game = "dots"\n[rules]\nsise = 1', "", 'cup.toml, line 3: .*Did you mean "size"'),
        ('game = "house.toml"', 'extends = "dots"\nsize = "1x1"', "house.toml, line 2: size"),
        ('game = "house.toml"', 'size = "3x3"', "house.toml: a ruleset file says"),
        ('game = "house.toml"', 'extends = "house.toml"', "line 1: .* extends itself"),
        ('game = "house.toml"', f'extends = "dots"\nname = "{"x" * 65}"', "line 2: .*limit is 64"),
        ('game = "classic"\nrules = {lexicon = "gone.txt"}', "", "line 2: .*gone.txt: no such"),
        ('game = "dots"\nrules = 1', "", "line 2: rules must be a table"),
    ],
)
def test_an_error_names_the_file_and_line_at_fault(tmp_path, cup, house, message):
    write(tmp_path, {"cup.toml": cup, "house.toml": house})
    with pytest.raises(InputError, match=message):
        ruleset_in(read_document(tmp_path / "cup.toml"))


@pytest.mark.parametrize("key", ["game", "lexicon", "add_words", "drop_words"])
def test_with_no_folder_no_file_is_read(tmp_path, key):
    write(tmp_path, {"file": 'extends = "dots"' if key == "game" else "cat"})
    path = str(tmp_path / "file")
    game, rules = (path, {}) if key == "game" else ("classic", {key: path})
    with pytest.raises(OptionError, match="can't be read from here"):
        load_ruleset(game, rules, None)
    text = f"game = '{game}'\n[rules]\n" + "".join(f"{k} = '{v}'" for k, v in rules.items())
    with pytest.raises(InputError, match="can't be read from here"):
        ruleset_in(parse_document(text, "upload"))


def test_a_rule_option_is_toml_or_else_text():
    texts = ["size=4x4", "Rack-Size = 5", "tile_bonus={7=15}", 'words=["a"]', "lexicon=a=b.txt"]
    assert parse_rule_options(texts) == {
        "size": "4x4",
        "rack_size": 5,
        "tile_bonus": {"7": 15},
        "words": ["a"],
        "lexicon": "a=b.txt",
    }


@pytest.mark.parametrize("text", ["size", "=4x4", "size=", "tile_bonus={7=", "words=[cat]"])
def test_a_broken_rule_option(text):
    with pytest.raises(InputError, match="--rule"):
        parse_rule_options([text])
