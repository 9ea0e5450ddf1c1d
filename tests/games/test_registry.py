from importlib.metadata import entry_points

from turnhall.games import registry


def test_games_are_found_as_the_standard_library_finds_them():
    expected = {e.name: (e.dist.name, e.value) for e in entry_points(group="turnhall.games")}
    assert registry.entry_points() == expected
    assert list(expected)[:2] == ["dots", "words"]
