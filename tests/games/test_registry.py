from importlib.metadata import entry_points

from turnhall.games import registry


def test_games_are_found_as_the_standard_library_finds_them():
    expected = {e.name: (e.dist.name, e.value) for e in entry_points(group="turnhall.games")}
    assert {name: point[:2] for name, point in registry.entry_points().items()} == expected
    assert list(registry.installed_games()) == ["dots", "words"]
