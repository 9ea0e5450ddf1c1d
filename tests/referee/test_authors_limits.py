"""An author's comparisons and friendly matches stay within the author's share of the hall."""

import json
import secrets
import time

import pytest

from turnhall.client import Refused
from turnhall.runtime.limits import MB, limit
from turnhall.v1 import records_pb2, referee_pb2
from turnhall.v1 import tournaments_pb2 as pb


@pytest.fixture
def author(hall):
    name = f"author-{secrets.token_hex(4)}"
    client = hall.client(hall.add_user(name))
    client.name = name
    return client


def compare(author, name="comparison", request_id="", start=True, **settings):
    settings.setdefault("ruleset", records_pb2.Ruleset(name="dots"))
    stages = [pb.Stage(format="round-robin", games=2)]
    request = pb.CreateTournamentRequest(
        request_id=request_id,
        settings=dict(name=name, stages=stages, unrated=True, entrants_only=True, **settings),
        entries=[pb.Entry(bot="house:random"), pb.Entry(bot="house:greedy")],
        start=start,
    )
    return author.tournaments.CreateTournament(request).tournament.id


def friendly(author, **fields):
    fields.setdefault("ruleset", records_pb2.Ruleset(name="dots"))
    seats = [referee_pb2.SeatRequest(), referee_pb2.SeatRequest(bot="house:random")]
    return author.referee.CreateMatch(referee_pb2.CreateMatchRequest(seats=seats, **fields))


def test_a_comparison_has_no_deadline_to_start_it_past_the_limit(author):
    with pytest.raises(Refused, match="only an organizer"):
        compare(author, start=False, deadline={"seconds": int(time.time()) + 3600})


def test_a_comparison_does_not_take_the_name_of_another_users_tournament(hall, author):
    cup = hall.create(name="Spring Cup")
    compare(author, "Spring Cup")
    assert hall.tournament("Spring Cup").tournament.id == cup
    newest = [compare(author, "mine", start=False) for _ in range(2)][-1]
    assert hall.tournament("mine").tournament.id == newest
    cup = hall.create(name="mine")
    assert hall.tournament("mine").tournament.id == cup


def test_a_repeated_request_does_not_count_against_the_limit(author):
    compare(author)
    last = compare(author, request_id="last")
    assert compare(author, request_id="last") == last
    resume = pb.ChangeTournamentRequest(tournament_id=last, change=pb.CHANGE_RESUME)
    author.tournaments.ChangeTournament(resume)
    with pytest.raises(Refused, match="at most 2 comparisons"):
        compare(author)


def test_a_friendly_match_stores_no_endless_seed(author):
    with pytest.raises(Refused, match="seed is longer"):
        friendly(author, seed="x" * 1001)


@pytest.mark.parametrize(("create", "word"), [(compare, "КОТ"), (friendly, "ТОК")])
def test_words_given_in_a_ruleset_count_as_storage(hall, author, create, word):
    def ruleset(*words):
        return {"name": "krestoslovitsa", "options_json": json.dumps({"words": words})}

    storage = hall.store.storage
    create(author, ruleset=ruleset(word))
    assert storage.used_bytes(author.name) > 0
    storage.charge(author.name, {"bundles/all": limit("author_storage_mb") * MB}, lambda *_: None)
    create(author, ruleset=ruleset(word))
    with pytest.raises(Refused, match="may store"):
        create(author, ruleset=ruleset(word, "ОКО"))
