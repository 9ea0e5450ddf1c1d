"""A full store gives a clear error and corrupts nothing, and play goes on once there is room."""

import pytest

from tests.chaos.events import Event
from tests.chaos.progress import Progress
from tests.support.processes import wait_for
from turnhall.client.transfers import submit_bot
from turnhall.errors import Unreachable
from turnhall.v1 import bots_pb2, referee_pb2
from turnhall.v1 import tournaments_pb2 as pb

pytestmark = pytest.mark.slow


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


def test_a_file_store_that_takes_no_writes(cluster):
    # A file in a folder's place stops root too, which permissions would not.
    logs, bundles = (cluster.folder / "files" / shelf for shelf in ("logs", "bundles"))
    logs.parent.mkdir(exist_ok=True)
    bundles.touch()
    (bot := cluster.folder / "mine.py").write_text("print()")
    with pytest.raises(Unreachable, match="file store can't be written to"):
        submit_bot(cluster.client(), bot, bot.name)
    assert not cluster.client().bots.ListBots(bots_pb2.ListBotsRequest()).bots
    bundles.unlink()

    logs.touch()
    chatty = 'print("thinking", file=sys.stderr)'
    event = Event(cluster, bots=2, format="round-robin", games=10, afterwards=chatty)
    cup = event.create()
    assert "file store can't be written to" in await_holdup(cluster, cup)
    logs.unlink()
    event.assert_undisturbed(cup)
    [first, _] = cluster.client().bots.GetLogs(bots_pb2.GetLogsRequest(match_id=f"{cup}-9")).logs
    assert "thinking" in first.log
