"""Standings as the terminal lays them out."""

from turnhall.cli.common.views.tables import print_rows

ROWS = [
    {"rank": 1, "name": "Аня", "points": 2, "forfeits": {}},
    {"rank": 2, "name": "bo", "points": 0, "forfeits": {"crash": 2}},
]


def test_a_note_that_would_wrap_goes_under_its_row(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    print_rows(ROWS, ["Points"])
    assert capsys.readouterr().out.splitlines()[-1] == "2  bo       0.0  forfeits: 2 crash"
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    print_rows(ROWS, ["Points"])
    assert capsys.readouterr().out.splitlines() == [
        "#  Name  Points",
        "1  Аня      2.0",
        "2  bo       0.0",
        "     forfeits: 2 crash",
    ]
