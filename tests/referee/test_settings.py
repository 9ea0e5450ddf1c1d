"""A file and the hall hold a tournament to the same limits."""

import pytest

from turnhall.client import Refused
from turnhall.client.tournament_files import create_request
from turnhall.errors import InputError
from turnhall.files.document import parse_document
from turnhall.tournaments.file import parse_tournament_file


def read(line):
    text = f'game = "dots"\nbots = ["house:random", "house:greedy"]\n{line}'
    return parse_tournament_file(parse_document(text, "cup.toml"))


@pytest.mark.parametrize("line", ["openings = 10_000", f'seed = "{"s" * 1000}"'])
def test_both_take_the_most_that_either_ever_took(hall, line):
    client, file = hall.client(), read(line)
    made = client.tournaments.CreateTournament(create_request(client, file)).tournament
    stored = hall.store.tournaments.event(made.id)
    assert stored.openings == 10_000 or stored.seed == "s" * 1000


@pytest.mark.parametrize(("key", "value"), [("openings", 10_001), ("seed", "s" * 1001)])
def test_both_refuse_more_in_the_same_words(hall, key, value):
    with pytest.raises(Refused) as refused:
        hall.create(**{key: value})
    with pytest.raises(InputError) as error:
        read(f"{key} = {value!r}")
    assert (refused.value.field, str(error.value)) == (key, f"cup.toml, line 3: {refused.value}")


def test_a_refusal_names_the_bot_by_its_place(hall):
    with pytest.raises(Refused) as refused:
        hall.create(["house:random", "nobody/nothing"])
    assert (refused.value.reason, refused.value.field) == ("NOT_FOUND", "bots.1")
