"""The manual's pages on files, formats and ratings, held to the code."""

import re
from pathlib import Path

import pytest

from turnhall.cli.rate import rate
from turnhall.errors import InputError
from turnhall.files.document import parse_document
from turnhall.tournaments.file import parse_tournament_file
from turnhall.tournaments.plan import FORMATS

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def test_every_key_and_format_has_a_row():
    with pytest.raises(InputError) as refusal:
        parse_tournament_file(parse_document("zzz = 1", "cup.toml"))
    keys = re.findall(r"\w+", str(refusal.value).split("The keys are:")[1])
    section = page("files").split("## Tournament files")[1].split("### Listing bots")[0]
    assert sorted(re.findall(r"^\| `\[*(\w+)", section, re.MULTILINE)) == sorted(keys)
    assert re.findall(r"^\| \[`([\w-]+)`", page("formats"), re.MULTILINE) == list(FORMATS)


@pytest.mark.parametrize(("name", "stages"), [("files", 1), ("formats", 2)])
def test_the_tournament_files_load(tmp_path, name, stages):
    for bot in ("mine.py", "v1/bot.py", *(f"bots/{number}.py" for number in range(4))):
        (tmp_path / bot).parent.mkdir(exist_ok=True)
        (tmp_path / bot).write_text("pass")
    cup = parse_tournament_file(parse_document(example(name, "toml"), "cup.toml", tmp_path))
    assert (len(cup.bots), len(cup.settings.plan.stages)) == (4, stages)


def test_the_ratings_examples_print_what_is_shown(tmp_path, capsys):
    (tmp_path / "games.csv").write_text(example("ratings", "csv"))
    rate(tmp_path / "games.csv")
    assert capsys.readouterr().out == example("ratings", "console").partition("\n")[2]
    code = example("ratings", "python")
    exec(code, {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]
