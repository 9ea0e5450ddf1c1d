"""Brackets as the terminal draws them."""

import re

import pytest
from rich.cells import cell_len

from turnhall.cli.common.views.pairings import print_bracket
from turnhall.tournaments.plan import KNOCKOUTS, Plan, Stage
from turnhall.tournaments.results import Result, Tally
from turnhall.tournaments.schedule import next_blocks
from turnhall.tournaments.standings import standings
from turnhall_services.coordinator.results.standings import _pairing_to_proto


def drawn(capsys, stage, names, waves=100):
    """The better seed wins every game."""
    plan, blocks, tally = Plan((stage,)), [], Tally()
    for _ in range(waves):
        blocks += (opened := next_blocks(plan, len(names), blocks, tally, set()))
        for game in (game for block in opened for game in block.all_games()):
            ranks = (1, 2) if game.seats[0] < game.seats[1] else (2, 1)
            place = (game.number, game.stage, game.pairing, game.deal, 2, game.seats)
            tally.add(Result(*place, ranks, (0, 0), (0, 0), ("", "")))
    [report] = standings(plan, len(names), blocks, tally, set()).stages
    print_bracket([_pairing_to_proto(view) for view in report.pairings], names)
    return capsys.readouterr().out


def test_a_bot_with_a_bye_enters_where_it_first_plays(capsys):
    assert drawn(capsys, Stage("single-elimination"), ["Аня", "bo", "竜王"]).splitlines() == [
        "",
        "Bracket",
        "",
        "            Аня 2 ─┐",
        "                   ├─ Аня",
        " bo   2 ─┐         │",
        "         ├─ bo  0 ─┘",
        " 竜王 0 ─┘",
    ]


def test_a_terminal_too_narrow_for_the_drawing_gets_a_list(capsys, monkeypatch):
    names = [f"entrant-{seed}" for seed in range(8)]
    monkeypatch.setenv("COLUMNS", "60")
    piped = drawn(capsys, Stage("double-elimination"), names)
    assert max(map(len, piped.splitlines())) > 60
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    listed = drawn(capsys, Stage("double-elimination"), names)
    assert max(map(len, listed.splitlines())) <= 60
    assert listed.count("2:0") + listed.count("0:2") == 14
    assert "Grand final\n  entrant-0  2:0  entrant-1\n" in listed
    monkeypatch.setenv("COLUMNS", "200")
    assert drawn(capsys, Stage("double-elimination"), names) == piped


@pytest.mark.parametrize("waves", [0, 1, 100])
@pytest.mark.parametrize("format", KNOCKOUTS)
def test_every_field_is_drawn_whole_with_its_lines_joined(capsys, format, waves):
    for field in range(2, 34):
        names = [f"<{'竜' * (seed % 3)}{seed}>" for seed in range(field)]
        text = drawn(capsys, Stage(format), names, waves)
        assert set(re.findall("<.*?>", text)) == set(names)
        pairings = field - 1 if format == "single-elimination" else 2 * field - 2
        assert text.count("┐") == text.count("├") == text.count("┘") == pairings
        joints = {
            (row, cell_len(line[: found.start()])): found[0]
            for row, line in enumerate(text.splitlines())
            for found in re.finditer("[┐│├┘]", line)
        }
        for (row, column), joint in joints.items():
            assert joint == "┘" or joints.get((row + 1, column)) in ("│", "├", "┘"), text
