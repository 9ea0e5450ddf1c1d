"""What is private stays so, and nobody passes for another."""

import pytest

from tests.sharing.people import Person, Slot, friendly, listed_bots
from turnhall.client import Refused
from turnhall.client.hall import pages
from turnhall.v1 import accounts_pb2, bots_pb2, files_pb2, leaderboards_pb2, referee_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.lookup.schedules import Schedules


def games_of(client, bot):
    return len(client.tournaments.ListMatches(pb.ListMatchesRequest(bot=bot)).matches)


def live_matches(client):
    live = client.referee.ListLiveMatches(referee_pb2.ListLiveMatchesRequest()).matches
    return [match.id for match in live]


def test_an_experiment_and_its_bot_are_hidden_from_the_rival_and_from_visitors(hall, anna, boris):
    boris.submit("bot")
    secret = anna.upload("secret", unchecked=True)
    trial = anna.compare([secret, "boris/bot"], games=2)
    Slot(hall).play_out()
    match = friendly(anna.client, [secret, ""])
    for client in (boris.client, hall.client("")):
        assert (listed_bots(client), live_matches(client)) == (["boris/bot@1"], [])
        assert not client.tournaments.ListTournaments(pb.ListTournamentsRequest()).tournaments
        for call, request in (
            (client.bots.GetBot, bots_pb2.GetBotRequest(bot="anna/secret")),
            (client.leaderboards.GetBotResults, leaderboards_pb2.GetBotResultsRequest(bot=secret)),
            (client.tournaments.ListMatches, pb.ListMatchesRequest(bot=secret)),
            (client.tournaments.GetTournament, pb.GetTournamentRequest(tournament_id=trial)),
            (client.referee.GetMatch, referee_pb2.GetMatchRequest(match_id=f"{trial}-0")),
        ):
            with pytest.raises(Refused, match="there is no"):
                call(request)
    for use in (
        lambda: friendly(boris.client, [secret, "house:random"]),
        lambda: boris.compare([secret, "house:random"]),
        lambda: list(boris.client.files.DownloadFile(files_pb2.DownloadFileRequest(bot=secret))),
    ):
        with pytest.raises(Refused, match="there is no bot"):
            use()
    for client in (anna.client, hall.client()):
        assert (games_of(client, secret), games_of(client, "boris/bot")) == (2, 0)
        assert secret in listed_bots(client) and live_matches(client) == [match]


def test_a_list_of_tournaments_never_reads_other_peoples_experiments(
    hall, anna, boris, monkeypatch
):
    made = []
    for number, make in enumerate([hall.create, anna.compare, boris.compare] * 2):
        with hall.later(number):
            made.append(make(start=False))
    read, get = set(), Schedules.get
    monkeypatch.setattr(Schedules, "get", lambda self, id_: read.add(id_) or get(self, id_))
    replies = pages(anna.client.tournaments.ListTournaments, pb.ListTournamentsRequest(page_size=3))
    listed = [tournament.id for reply in replies for tournament in reply.tournaments]
    assert listed == [made[4], made[3], made[1], made[0]]
    assert not read & {made[2], made[5]}


def test_a_private_version_does_not_hide_or_replace_the_submitted_one(hall, anna):
    anna.submit("bot")
    anna.upload("bot", "# a trial", unchecked=True)
    visitor = hall.client("")
    assert listed_bots(visitor) == ["anna/bot@1"]
    assert len(visitor.bots.GetBot(bots_pb2.GetBotRequest(bot="anna/bot")).versions) == 1
    with pytest.raises(Refused, match="newest of anna/bot is 1"):
        visitor.bots.GetBot(bots_pb2.GetBotRequest(bot="anna/bot@2"))


def test_pages_of_bots_skip_the_private_ones(hall, anna):
    for name in "abcde":
        anna.upload(name, unchecked=name in "abd")
    first = hall.client("").bots.ListBots(bots_pb2.ListBotsRequest(page_size=1))
    rest = listed_bots(hall.client(""), page_token=first.next_page_token)
    assert [first.bots[0].reference, *rest] == ["anna/c@1", "anna/e@1"]


def test_unchanged_files_make_no_new_version(hall, anna):
    submitted = anna.submit("bot")
    assert anna.upload("bot", unchecked=True) == submitted
    tried = anna.upload("bot", "# new", unchecked=True)
    assert anna.upload("bot", "# new", unchecked=True) == tried == "anna/bot@2"
    assert anna.submit("bot", "# new") == tried
    assert listed_bots(hall.client("")) == [tried]


@pytest.mark.parametrize("entrants_only", [False, True])
def test_only_a_public_tournament_shows_its_bots_and_results(hall, entrants_only):
    bot = Person(hall, "olga", "organizer").upload("file", unchecked=True)
    cup = hall.create([bot, "house:random"], entrants_only=entrants_only)
    Slot(hall).play_out()
    hall.finish(cup)
    visitor, shown = hall.client(""), 0 if entrants_only else 2
    request = leaderboards_pb2.GetLeaderboardRequest(key="dots", fresh=True)
    assert visitor.leaderboards.GetLeaderboard(request).leaderboard.games == shown
    assert games_of(visitor, "house:random") == shown
    request = leaderboards_pb2.GetBotResultsRequest(bot="house:random")
    assert bool(visitor.leaderboards.GetBotResults(request).results) != entrants_only
    assert listed_bots(visitor) == ([] if entrants_only else [bot])


@pytest.mark.parametrize(
    "name",
    ["boris", "BORIS", "bоris", "bo\u200bris", "boris/bot", "Deep [2]", "house:strong", "Hоuse :x"],
)
def test_an_author_cannot_enter_under_anothers_name(hall, anna, boris, name):
    cup = hall.create(open_entry=True, start=False)
    boris.submit("deep [2]"), anna.submit("bot")
    with pytest.raises(Refused, match="another user"):
        anna.enter(cup, "anna/bot", name)
    anna.enter(cup, "anna/bot", "anna")
    assert hall.tournament(cup).entrants[-1].name == "anna"


def test_a_bot_that_is_called_after_another_team_plays_under_its_owners_name(hall, anna, boris):
    cup = hall.create(open_entry=True, start=False)
    anna.enter(cup, anna.submit("boris"))
    assert hall.tournament(cup).entrants[-1].name == "anna/boris"


def test_only_a_house_bot_has_a_house_bots_name(anna):
    seats = [{"bot": "house:random", "name": "house:strong"}, {}]
    for pose in (
        lambda: anna.upload("house:strong"),
        lambda: anna.client.bots.RegisterRemoteBot(
            bots_pb2.RegisterRemoteBotRequest(name="HOUSE:a")
        ),
        lambda: anna.client.referee.CreateMatch(
            referee_pb2.CreateMatchRequest(ruleset={"name": "dots"}, seats=seats)
        ),
    ):
        with pytest.raises(Refused, match="only the house bots"):
            pose()


@pytest.mark.parametrize("watched", ["tournament", "match"])
def test_a_watch_ends_with_its_token_though_nothing_happens(hall, anna, watched):
    if watched == "match":
        request = referee_pb2.WatchMatchRequest(match_id=friendly(anna.client))
        replies = anna.client.referee.WatchMatch(request, timeout=60)
    else:
        request = pb.WatchTournamentRequest(tournament_id=anna.compare(start=False))
        replies = anna.client.tournaments.WatchTournament(request, timeout=60)
    next(replies)
    hall.client().accounts.RevokeTokens(accounts_pb2.RevokeTokensRequest(name="anna"))
    with pytest.raises(Refused, match="revoked"):
        next(replies)


def test_accounts_and_tokens_leave_audit_lines_that_hold_no_token(hall, anna):
    accounts = hall.client().accounts
    token = accounts.IssueToken(accounts_pb2.IssueTokenRequest(name="anna")).token
    with pytest.raises(Refused, match="organizer"):
        anna.client.tournaments.ListAuditEntries(pb.ListAuditEntriesRequest())
    accounts.RevokeTokens(accounts_pb2.RevokeTokensRequest(name="anna"))
    audit = hall.client().tournaments.ListAuditEntries(pb.ListAuditEntriesRequest())
    assert [(entry.user, entry.action, entry.detail) for entry in audit.entries] == [
        ("admin", "add user", "anna (author)"),
        ("admin", "issue token", "anna"),
        ("admin", "revoke tokens", "anna"),
    ]
    assert token not in str(audit)


def test_a_friendly_match_does_not_show_a_bot_as_another_users(hall, anna, boris):
    seats = [{"bot": boris.submit("bot"), "name": "anna/alpha"}, {"name": "anna"}]
    request = referee_pb2.CreateMatchRequest(ruleset={"name": "dots"}, seats=seats)
    match = anna.client.referee.CreateMatch(request).match_id
    entrants = hall.store.tournaments.event(match.partition("-")[0]).entrants
    assert [entrant.name for entrant in entrants] == ["boris/bot", "anna"]


def test_publishing_an_authors_private_version_leaves_an_audit_line(hall, anna):
    hall.create([secret := anna.upload("secret", unchecked=True), "house:random"])
    last = hall.store.audit.read("", 0, 100)[-1]
    assert (last.user, last.action, last.detail) == ("admin", "publish version", secret)
