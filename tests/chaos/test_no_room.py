"""A full store gives a clear error and corrupts nothing, and play goes on once there is room."""

import pytest

from tests.chaos import faults
from tests.chaos.events import Event
from tests.chaos.progress import Progress
from tests.support.processes import wait_for
from turnhall.client.transfers import submit_bot
from turnhall.errors import Unreachable
from turnhall.v1 import bots_pb2, records_pb2, referee_pb2
from turnhall.v1 import tournaments_pb2 as pb

pytestmark = pytest.mark.slow

CANCELLED = pb.TOURNAMENT_STATE_CANCELLED


def await_holdup(hall, cup):
    request = pb.WatchTournamentRequest(tournament_id=cup)
    replies = hall.client("").tournaments.WatchTournament(request, timeout=90)
    return next(reply.holdup for reply in replies if reply.holdup)


def test_redis_out_of_memory(cluster):
    event = Event(cluster, bots=2, format="round-robin", games=60)
    progress = Progress(cluster.redis_url, cup := event.create())
    wait_for(progress.counted)
    progress.redis.config_set("maxmemory", 1)
    assert "is out of memory" in await_holdup(cluster, cup)
    cluster._client._patience_s = 0
    with pytest.raises(Unreachable, match="Nothing is lost") as refusal:
        cluster.create(name="second")
    assert cluster.redis.password not in str(refusal.value)
    assert cluster.tournament(cup).standings.games == progress.counted() < 60

    def connections(name):
        return progress.redis.info()[name]

    # The workers try again and again, and each try must close its connection.
    open_before, tries = connections("connected_clients"), connections("total_connections_received")
    wait_for(lambda: connections("total_connections_received") > tries + 30, "more tries")
    assert connections("connected_clients") < open_before + 10
    progress.redis.config_set("maxmemory", 0)
    event.assert_undisturbed(cup)
    listed = cluster.client().tournaments.ListTournaments(pb.ListTournamentsRequest())
    assert {tournament.settings.name for tournament in listed.tournaments} == {"chaos"}


def test_a_full_redis_shows_its_games_and_lets_them_be_archived(cluster):
    cluster.finish(cup := cluster.create())
    before, redis = cluster.exported(cup), Progress(cluster.redis_url, cup).redis
    redis.config_set("maxmemory", 1)
    request = referee_pb2.GetRecordRequest(match_id=f"{cup}-1")
    assert cluster.client("").referee.GetRecord(request).record.moves
    assert cluster.change(cup, "archive").archived
    assert not redis.keys("*:records")
    assert cluster.exported(cup) == before


def test_the_tournament_that_fills_redis_can_be_cancelled_and_archived(cluster):
    anna = cluster.client(cluster.add_user("anna"))
    settings = pb.TournamentSettings(
        name="mine",
        ruleset=records_pb2.Ruleset(name="dots"),
        stages=[pb.Stage(format="round-robin", games=100_000)],
        entrants_only=True,
        unrated=True,
    )
    entries = [pb.Entry(bot=bot) for bot in ("house:random", "house:greedy")]
    request = pb.CreateTournamentRequest(settings=settings, entries=entries, start=True)
    comparison = anna.tournaments.CreateTournament(request).tournament.id
    cup = cluster.create(bots=("house:random", "house:greedy"), games=1_000_000)
    progress = Progress(cluster.redis_url, cup)
    wait_for(lambda: progress.counted() > 100)
    progress.redis.config_set("maxmemory", 1)
    assert "can be cancelled" in await_holdup(cluster, cup)
    # Whoever comes to mend it may well begin with a restart.
    faults.kill_coordinator(cluster, None, None)
    cluster.await_listening(cluster.coordinator, cluster.address)

    request = pb.ChangeTournamentRequest(tournament_id=comparison, change=pb.CHANGE_CANCEL)
    assert anna.tournaments.ChangeTournament(request).tournament.state == CANCELLED
    assert cluster.change(cup, "pause").state == pb.TOURNAMENT_STATE_PAUSED
    cluster._client._patience_s = 0
    with pytest.raises(Unreachable, match="is out of memory"):
        cluster.change(cup, "resume")
    assert cluster.change(cup, "cancel").state == CANCELLED
    games = cluster.exported(cup)
    assert cluster.change(cup, "archive").archived
    assert not progress.redis.keys(f"*{cup}:records") + progress.redis.keys("th:m:*")
    assert not progress.redis.keys("th:waiting:*")
    assert cluster.exported(cup) == games
    assert cluster.tournament(cup).standings.games == len(games) > 100
    progress.redis.config_set("maxmemory", 0)
    assert cluster.finish(cluster.create(name="next")).standings.games == 2


def test_a_file_store_that_takes_no_writes(cluster):
    # A dead link in a folder's place reads as empty, and stops root, which permissions would not.
    logs, bundles = (cluster.folder / "files" / shelf for shelf in ("logs", "bundles"))
    logs.parent.mkdir(exist_ok=True)
    bundles.symlink_to("nowhere")
    (bot := cluster.folder / "mine.py").write_text("print()")
    with pytest.raises(Unreachable, match="file store can't be written to"):
        submit_bot(cluster.client(), bot, bot.name)
    assert not cluster.client().bots.ListBots(bots_pb2.ListBotsRequest()).bots
    bundles.unlink()

    logs.symlink_to("nowhere")
    chatty = 'print("thinking", file=sys.stderr)'
    event = Event(cluster, bots=2, format="round-robin", games=10, afterwards=chatty)
    cup = event.create()
    assert "file store can't be written to" in await_holdup(cluster, cup)
    logs.unlink()
    event.assert_undisturbed(cup)
    [first, _] = cluster.client().bots.GetLogs(bots_pb2.GetLogsRequest(match_id=f"{cup}-9")).logs
    assert "thinking" in first.log
