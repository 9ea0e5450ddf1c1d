"""Who learns what of an open tournament for entrants only, and who may enter a contest's."""

import pytest

from tests.sharing.people import Person
from turnhall.client import Refused
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.tournaments import entries
from turnhall_services.coordinator.tournaments.audit import audited
from turnhall_services.rpc.access import Caller
from turnhall_services.store.documents import Role


def seen(client, tournament_id):
    return client.tournaments.GetTournament(pb.GetTournamentRequest(tournament_id=tournament_id))


def listed(client, with_restricted=True):
    request = pb.ListTournamentsRequest(with_restricted=with_restricted)
    return list(client.tournaments.ListTournaments(request).tournaments)


def test_an_author_sees_enough_to_enter_and_only_while_entry_is_open(hall, anna, boris):
    deadline = {"seconds": hall.now_ms() // 1000 + 3600}
    anna.submit("bot")
    ladder = hall.create(format="ladder", open_entry=True, entrants_only=True, deadline=deadline)
    hall.create(entrants_only=True, start=False)
    invited = seen(anna.client, ladder)
    assert [field.name for field, _ in invited.ListFields()] == ["tournament"]
    assert invited.tournament.restricted and not invited.tournament.entrant_count
    assert listed(anna.client) == [invited.tournament]
    assert listed(anna.client, with_restricted=False) == []
    assert "enters yours" in hall.cli("tournament", "show", ladder, token=anna.token).stdout
    with pytest.raises(Refused, match="no tournament"):
        anna.client.tournaments.GetCrosstable(pb.GetCrosstableRequest(tournament_id=ladder))
    for outsider in (hall.client(""), hall.client(hall.web_token)):
        assert listed(outsider) == []

    anna.enter(ladder, "anna/bot")
    assert len(seen(anna.client, ladder).entrants) == 3
    with hall.later(7200), pytest.raises(Refused, match="no tournament"):
        seen(boris.client, ladder)


def test_only_a_contests_managers_enter_and_withdraw_its_bots(hall):
    anna = Person(hall, "anna")
    anna.submit("bot")
    made = hall.create(["anna/bot"], open_entry=True, start=False)

    def join_contest(stored):
        stored.contest = "course"
        return audited("", "join")

    stored = hall.store.tournaments.change(made, join_contest)
    with pytest.raises(Refused, match="part of the contest course"):
        anna.enter(made, "anna/bot@1")
    with pytest.raises(Refused, match="part of the contest course"):
        anna.client.tournaments.WithdrawBot(pb.WithdrawBotRequest(tournament_id=made, bot="bot"))
    assistant = Caller("tanya", Role.AUTHOR, assists=["course"])
    entries.enter(hall.store, stored, pb.Entry(bot="house:random"), assistant)
    entries.withdraw(stored, "bot", assistant)
    assert [entry.name for entry in stored.entries] == ["house:random"]
