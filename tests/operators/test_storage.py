"""What a hall keeps, and for how long."""

import datetime

import fsspec
import pytest

from tests.operators.playing import PATIENT, small_cup, started_hall, submit_passing
from tests.operators.servers import redis_server
from tests.support.processes import wait_for
from turnhall.client import Refused
from turnhall.errors import InputError, Unreachable
from turnhall.v1 import bots_pb2, records_pb2, referee_pb2
from turnhall.v1.bot_protocol_pb2 import Move
from turnhall_services.coordinator.jobs.tidying import tidy
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.store import Store
from turnhall_services.store.files import Files, Shelf
from turnhall_services.store.timings import now_ms

DAY_MS = 24 * 3600 * 1000
LIVE_KEYS = ("th:m:*", "th:live", "th:move-deadlines", "th:lease*", "th:running")


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hall")
    with (
        redis_server(folder / "redis") as server,
        started_hall(folder, f"redis://127.0.0.1:{server.port}") as hall,
    ):
        hall.store = Store(hall.redis_url, hall.environment["TURNHALL_FILES"])
        hall.redis = hall.store.connection.redis
        yield hall


def keys(hall, *patterns):
    return {key.decode() for pattern in patterns for key in hall.redis.keys(pattern)}


def parts(hall, tournament_id):
    return {key.split(":", 3)[-1] for key in keys(hall, f"th:t:{tournament_id}:*")}


def replay(hall, match_id):
    return hall.client("").referee.GetMatch(referee_pb2.GetMatchRequest(match_id=match_id)).match


def test_a_finished_tournament_leaves_no_live_keys_and_its_archive_still_replays(hall):
    # With a pace, each game is stored move by move.
    hall.finish(cup := small_cup(hall, 6, pace_ms=10))
    wait_for(lambda: "tally" in parts(hall, cup) and not keys(hall, *LIVE_KEYS), "the last lease")
    kept = {"document", "audit", "blocks", "done", "results", "by:0", "by:1", "tally"}
    assert parts(hall, cup) == kept | {"records"}
    before = [replay(hall, f"{cup}-{number}") for number in range(6)], hall.exported(cup)
    assert all(len(match.rulings) == 12 for match in before[0])

    hall.change(cup, "archive")
    indexes = {f"archive:{part}" for part in ("segments", "numbers", "results", "by:0", "by:1")}
    assert parts(hall, cup) == kept - {"results", "by:0", "by:1"} | indexes
    assert ([replay(hall, f"{cup}-{number}") for number in range(6)], hall.exported(cup)) == before


def test_old_logs_expire_and_their_games_stay(hall, tmp_path):
    submit_passing(hall, tmp_path, hall.add_user("anna"), "talker")
    hall.finish(cup := small_cup(hall, 2, bots=("anna/talker", "house:random")))

    def log():
        logs = hall.client().bots.GetLogs(bots_pb2.GetLogsRequest(match_id=f"{cup}-0")).logs
        return next(each for each in logs if each.player.owner == "anna")

    tidy(hall.store, Schedules(hall.store))
    assert "I play" in log().log
    days, today = hall.folder / "files/logs", datetime.datetime.now(datetime.UTC).date()
    (recent := days / str(today - datetime.timedelta(days=29))).mkdir()
    for age, day in enumerate(set(days.iterdir()) - {recent}, 32):
        day.rename(days / str(today - datetime.timedelta(days=age)))
    tidy(hall.store, Schedules(hall.store))
    assert list(days.iterdir()) == [recent]
    assert (log().log, log().expired) == ("", True)
    assert replay(hall, f"{cup}-0").HasField("outcome")


def friendly(hall):
    request = referee_pb2.CreateMatchRequest(
        ruleset=records_pb2.Ruleset(name="dots"),
        seats=[referee_pb2.SeatRequest(name="A"), referee_pb2.SeatRequest(name="B")],
        clock=PATIENT["clock"],
    )
    made = hall.client().referee.CreateMatch(request)
    return made.match_id, made.match_id.partition("-")[0], made.seat_tokens


def test_an_abandoned_friendly_match_is_ended_and_then_forgotten(hall):
    match_id, own_id, seat_tokens = friendly(hall)
    deadline_ms = hall.redis.zscore("th:move-deadlines", match_id)
    assert deadline_ms == pytest.approx(now_ms() + 7 * DAY_MS, abs=DAY_MS / 24)
    # As if the week had passed. The referee reads the match anew once its memory of it is refused.
    hall.redis.hset(f"th:m:{match_id}", "since", now_ms() - 8 * DAY_MS)
    hall.redis.zadd("th:move-deadlines", {match_id: 1})
    wait_for(lambda: replay(hall, match_id).HasField("outcome"), "the forfeit")
    assert not keys(hall, "th:m:*", "th:live", "th:move-deadlines")

    left = keys(hall, f"*{own_id}*")
    assert len(left) == 4
    for key in left:
        assert hall.redis.pttl(key) == pytest.approx(90 * DAY_MS, abs=DAY_MS / 24)
    hall.redis.delete(*left)
    with pytest.raises(Refused, match="no match"):
        replay(hall, match_id)
    # A tab that was left open doesn't bring half of it back.
    for token in seat_tokens:
        late = referee_pb2.SubmitMoveRequest(
            match_id=match_id, seat_token=token, move=Move(notation="a1-b1")
        )
        with pytest.raises(Refused, match="no match"):
            hall.client("").referee.SubmitMove(late)
    assert not keys(hall, f"*{own_id}*")


def test_a_friendly_match_that_the_hall_gave_up_on_is_forgotten_too(hall):
    (failed, failed_id, _), (waiting, _, _) = friendly(hall), friendly(hall)
    hall.store.friendlies.give_up(failed_id, "it failed 8 times.")
    tidy(hall.store, Schedules(hall.store))
    assert keys(hall, f"*{failed_id}*")
    hall.redis.zadd("th:live", dict.fromkeys((failed, waiting), now_ms() - 8 * DAY_MS))
    tidy(hall.store, Schedules(hall.store))
    assert not keys(hall, f"*{failed_id}*")
    assert hall.redis.zrange("th:live", 0, -1) == [waiting.encode()]


class AwayStore(fsspec.AbstractFileSystem):
    """As s3fs does, it raises errors that are no `OSError`."""

    protocol = "away"

    def _fail(self, *_, **__):
        raise RuntimeError("no answer from away://me:hush@store")

    exists = _open = ls = _fail


@pytest.mark.parametrize(
    "use",
    [
        Files.check,
        lambda files: files.write(Shelf.BUNDLES, "a", b"a"),
        lambda files: files.write_log(b"a", "bot"),
        lambda files: files.read(Shelf.LOGS, "a"),
        lambda files: files.local_copy(Shelf.RULESETS, "a"),
        lambda files: list(files.names(Shelf.LOGS)),
        lambda files: files.expire_logs(30),
    ],
)
def test_a_file_store_that_is_away_is_an_outage_and_no_bug(use):
    fsspec.register_implementation("away", AwayStore)
    with pytest.raises(Unreachable, match=r"file store.*no answer") as outage:
        use(Files("away://me:hush@store/hall"))
    assert "hush" not in str(outage.value)


def test_a_file_store_that_is_no_folder_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="TURNHALL_FILES"):
        Files(str(tmp_path / "file/hall")).check()
    with pytest.raises(InputError, match="TURNHALL_FILES"):
        Files(str(tmp_path / "mistyped")).check_readable()
