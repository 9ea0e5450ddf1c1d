"""Games move to the file store, and all that could be asked about them still can."""

import io
import random
from pathlib import Path

import pytest

from tests.ageing.roles import HOUSE, Roles
from tests.support.acting_worker import batch
from tests.support.assembled_hall import assembled_hall
from tests.support.backups import all_keys_are_busy
from tests.support.processes import wait_for
from tests.support.redis_server import LocalRedis
from turnhall.client import Refused
from turnhall.errors import Unreachable
from turnhall.v1 import referee_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.backup import copying
from turnhall_services.coordinator.jobs.tidying import tidy
from turnhall_services.rpc.errors import NotFound, WrongState
from turnhall_services.store import keys, snapshot
from turnhall_services.store.files import DataLoss

pytestmark = pytest.mark.usefixtures("small_segments")

DAY_MS = 24 * 3600 * 1000
DRAWN_LINES = "b1-c1 a1-b1 a2-b2 a1-a2 c1-c2 b1-b2 a2-a3 b2-b3 b2-c2 c2-c3 b3-c3 a3-b3"
DRAWN_SEATS = [0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 0, 0]
FIXTURES = Path(__file__).parents[1] / "fixtures"


def played_ladder(roles, games=110, **settings):
    ladder = roles.create(openings=2, **settings)
    roles.play(games, forfeits={0, 17, 18, 95}, shuffle=1)
    return ladder


def in_redis(roles, cup):
    return roles.redis.hlen(keys.tournament(cup, "records"))


def test_a_running_ladders_old_games_move_and_read_the_same(roles):
    ladder = played_ladder(roles)
    before, board = roles.everything(ladder), roles.leaderboard()
    assert len(before["export"]) == 110
    assert {match.number for match in before["lists"][1]} == {0, 17, 18, 95}
    roles.archiver.archive_old()
    assert in_redis(roles, ladder) == 30
    assert roles.everything(ladder) == roles.recomputing().everything(ladder) == before

    assert not roles.change(ladder, "archive").archived
    assert in_redis(roles, ladder) == 0
    restarted = roles.recomputing()
    assert (restarted.everything(ladder), restarted.leaderboard()) == (before, board)

    restarted.play(50)
    numbers = [match.number for match in roles.listed(tournament_id=ladder)]
    assert len(numbers) == len(set(numbers)) == roles.standings(ladder).games == 160
    for absent in ("5000", "3r1"):
        with pytest.raises(NotFound):
            roles.match(f"{ladder}-{absent}")


def test_a_game_that_outlasts_the_archiving_of_its_neighbours_is_found(roles):
    ladder = roles.create()
    slow = roles.store.leases.claim("slow")
    roles.play(100)
    roles.change(ladder, "archive")
    roles.another().send(slow, [batch(f"{ladder}-{n}", [(0, "resign")]) for n in slow.numbers])
    before = roles.everything(ladder)
    assert roles.change(ladder, "finish").games == 100 + len(slow.numbers)
    assert roles.change(ladder, "archive").archived
    assert roles.recomputing().everything(ladder) == before


def test_a_page_token_outlives_archiving(roles):
    ladder = played_ladder(roles)
    asked = {"tournament_id": ladder, "entrants": [0], "page_size": 7}
    whole, token = roles.listed(**asked), roles.page(**asked).next_page_token
    roles.play(10)
    roles.change(ladder, "archive")
    assert roles.listed(**asked, page_token=token) == whole[7:]


@pytest.mark.parametrize("format", ["round-robin", "swiss", "double-elimination"])
def test_an_ended_tournament_moves_after_its_time(roles, format):
    cup = roles.create(format, HOUSE * 2, games=4, openings=2)
    with pytest.raises(WrongState, match="once it is over"):
        roles.change(cup, "archive")
    games = len(roles.play(forfeits={0}))
    before = roles.everything(cup)
    roles.clock.ms += 7 * DAY_MS - 1
    roles.archiver.archive_old()
    assert in_redis(roles, cup) == games
    roles.clock.ms += 1
    roles.archiver.archive_old()
    assert in_redis(roles, cup) == 0
    assert roles.store.tournaments.event(cup).archived
    assert not roles.redis.exists(keys.UNARCHIVED, view := keys.view(f"standings:{cup}"))
    assert roles.another().standings(cup) == before["standings"]
    assert roles.redis.ttl(view) > 0
    assert roles.recomputing().everything(cup) == before


def test_drawn_games_that_were_played_again_are_archived_too(roles):
    cup = roles.create("round-robin", HOUSE[:2], options='{"size": "3x3", "tie": "replay"}')
    lease = roles.store.leases.claim("test")
    roles.send(lease, [batch(f"{cup}-0", list(zip(DRAWN_SEATS, DRAWN_LINES.split(), strict=True)))])
    roles.store.leases.end(lease.token, "released")
    for game in ("0r1", "1"):
        roles.send(roles.store.leases.claim("test"), [batch(f"{cup}-{game}", [(0, "resign")])])
    roles.director.advance(cup)
    before = [roles.match(f"{cup}-{game}") for game in ("0", "0r1", "1")]
    roles.change(cup, "archive")
    assert in_redis(roles, cup) == 0
    assert [roles.another().match(each.id) for each in before] == before


def test_repeats_of_archived_games_are_still_noticed(roles, empty):
    """With one opening move there are a hundred or so distinct deals, so many are repeated."""

    def outcome(hall, *, archives):
        ladder = hall.create(openings=1, seed="7")
        for _ in range(4):
            hall.play(100)
            if archives:
                hall.change(ladder, "archive")
        hall.change(ladder, "finish")
        cup = hall.create("round-robin", games=20, openings=1, seed="8")
        hall.play()
        return [list(hall.store.results.since(each, 0)) for each in (ladder, cup)]

    ladder, cup = outcome(roles, archives=True)
    assert [ladder, cup] == outcome(empty, archives=False)
    assert 50 < sum(result.repeat_game for result in ladder) < 350
    assert any(result.repeat_anywhere and not result.repeat_deal for result in cup)


def test_packing_keeps_every_fingerprint_and_invents_none(roles):
    chance, connection = random.Random(1), roles.store.connection
    fingerprints = [chance.getrandbits(52) for _ in range(4000)]
    roles.redis.sadd("th:seen", *fingerprints[:3000])
    while connection.script("pack_fingerprints", "fingerprints")("th:seen", 700):
        pass
    shared = (Path(snapshot.__file__).parent / "lua/fingerprints.lua").read_text()
    ask = "for i, each in ipairs(ARGV) do ARGV[i] = is_packed('th:seen', tonumber(each)) end"
    found = roles.redis.eval(f"{shared} {ask} return ARGV", 0, *fingerprints)
    assert found == [1] * 3000 + [None] * 1000
    assert max(map(len, roles.redis.hvals("th:seen:packed"))) < 6 * 200


def interrupt_writes(roles, monkeypatch, after, action):
    """Do the action just after that many files have been written."""
    write, written = roles.store.files.write, []

    def interrupted(*arguments):
        write(*arguments)
        written.append(arguments)
        if len(written) == after:
            action()

    monkeypatch.setattr(roles.store.files, "write", interrupted)


@pytest.mark.parametrize("after", [1, 2, 3])
def test_a_crash_while_archiving_loses_nothing(roles, monkeypatch, after):
    def crash():
        raise Unreachable("killed")

    ladder = played_ladder(roles, 50)
    before = roles.exported(ladder)
    interrupt_writes(roles, monkeypatch, after, crash)
    with pytest.raises(Unreachable):
        roles.change(ladder, "archive")
    assert roles.another().exported(ladder) == before
    roles.another().change(ladder, "archive")
    assert (in_redis(roles, ladder), roles.another().exported(ladder)) == (0, before)
    assert len(list(roles.folder.glob(f"archives/{ladder}/*"))) == 6


@pytest.mark.parametrize("after", [1, 2, 6])
def test_a_coordinator_that_is_overtaken_by_another_loses_nothing(roles, monkeypatch, after):
    ladder, other, before = played_ladder(roles, 50), roles.another(), []

    def overtake():
        other.play(5)
        before.append(other.everything(ladder))
        other.change(ladder, "archive")

    interrupt_writes(roles, monkeypatch, after, overtake)
    roles.change(ladder, "archive")
    assert [roles.recomputing().everything(ladder)] == before


def test_a_commit_that_redis_runs_twice_counts_once(roles, monkeypatch):
    ladder, commit = played_ladder(roles, 50), roles.store.archive._commit
    before = roles.exported(ladder)
    monkeypatch.setattr(roles.store.archive, "_commit", lambda *a: commit(*a) and commit(*a))
    roles.change(ladder, "archive")
    assert roles.another().exported(ladder) == before


def test_archiving_relieves_a_full_redis(tmp_path):
    server = LocalRedis(tmp_path / "redis")
    try:
        roles = Roles(server.url, tmp_path / "files")
        ladder = played_ladder(roles)
        before, size = roles.exported(ladder), roles.redis_bytes()
        roles.change(ladder, "pause")
        paced = roles.create(games_per_hour=1)
        roles.play()
        roles.change(ladder, "resume")
        roles.clock.ms += DAY_MS
        roles.redis.config_set("maxmemory", 1)
        # The sweep must get past a game that is due, or its server would be called unwell.
        roles.director.advance(paced)
        roles.archiver.archive_old()
        assert in_redis(roles, ladder) == 30
        roles.change(ladder, "archive")
        assert roles.redis_bytes() < size * 0.6
        assert roles.exported(ladder) == before
    finally:
        server.kill()


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"\x80")])
def test_a_missing_or_damaged_file_is_an_error(roles, spoil):
    ladder = played_ladder(roles, 20)
    roles.change(ladder, "archive")
    records, results = sorted(roles.folder.glob("archives/*/*"), key=lambda p: -p.stat().st_size)
    spoil(records)
    assert len(roles.another().listed(tournament_id=ladder)) == 20
    for read in (lambda hall: hall.match(f"{ladder}-0"), lambda hall: hall.exported(ladder)):
        with pytest.raises(DataLoss, match=f"archives/{ladder}/{records.name} is"):
            read(roles.another())
    spoil(results)
    with pytest.raises(DataLoss):
        roles.another().listed(bot=HOUSE[0])
    with pytest.raises(DataLoss):
        roles.recomputing().standings(ladder)


def restored(roles, target):
    copying.back_up(roles.store, file := io.BytesIO())
    copying.restore(target.store, file, "hall.backup")
    return target.another()


def after_the_cut(monkeypatch, action):
    """Do it once, before any large key is read. The list that is returned counts the cuts."""
    all_keys_are_busy(monkeypatch)
    cuts, read_keys = [], copying.read_keys

    def disturbed(*arguments):
        pieces = read_keys(*arguments)
        yield next(pieces)
        cuts.append(None)
        if len(cuts) == 1:
            action()
        yield from pieces

    monkeypatch.setattr(copying, "read_keys", disturbed)
    return cuts


def test_the_hall_does_not_archive_under_a_backup(roles, empty, monkeypatch):
    monkeypatch.setattr(snapshot, "_MAX_MEMBERS_IN_CUT", 0)
    ladder = played_ladder(roles)
    roles.archiver.archive_old()
    before = roles.everything(ladder)

    def go_on():
        roles.play(40)
        roles.archiver.archive_old()
        roles.tallies.save(ladder)

    cuts = after_the_cut(monkeypatch, go_on)
    copy = restored(roles, empty)
    assert (len(cuts), copy.everything(ladder)) == (1, before)
    packed = keys.tournament(ladder, "seen-games:packed")
    assert copy.redis.hgetall(packed) == roles.redis.hgetall(packed) != {}


def test_a_backup_begins_again_if_archiving_is_asked_for(roles, empty, monkeypatch):
    # With no opening the sets stay small, and the lists grow back to their size.
    ladder = roles.create(bots=HOUSE[:2])
    roles.play(1)

    def go_on():
        roles.change(ladder, "archive")
        roles.play(60)

    cuts = after_the_cut(monkeypatch, go_on)
    assert restored(roles, empty).everything(ladder) == roles.everything(ladder)
    assert len(cuts) == 2


def test_no_file_is_collected_until_a_backup_has_read_the_files(roles, monkeypatch):
    monkeypatch.setattr(snapshot, "_LEFT_JOURNAL_S", 0)
    names, running = roles.store.files.names, []

    def watched(shelf):
        running.append(roles.store.archive.is_backup_running())
        return names(shelf)

    monkeypatch.setattr(roles.store.files, "names", watched)
    copying.back_up(roles.store, io.BytesIO())
    assert all(running) and not roles.store.archive.is_backup_running()


def test_a_restored_hall_has_no_locks_and_no_slots_held(roles, empty):
    roles.create()
    lease = roles.store.leases.claim("test")
    roles.redis.hincrby(keys.lease(lease.token), "charged", -30 * DAY_MS)
    passing = (keys.RECEIVING, keys.UPGRADE_LOCK, keys.file("bundles/" + "a" * 64, "lock"))
    roles.redis.zadd(passing[0], {"anna/1": 1})
    roles.redis.mset(dict.fromkeys(passing[1:], "token"))
    copy = restored(roles, empty)
    assert not copy.redis.exists(*passing, keys.HELD, keys.USED)
    assert copy.store.leases.claim("test").numbers[0] == 0


def test_a_deleted_tournament_leaves_nothing_of_its_archive(roles):
    private = {"experiment": True, "unrated": True, "entrants_only": True}
    trial = roles.create("round-robin", HOUSE[:2], games=30, **private)
    roles.play()
    roles.change(trial, "archive")
    roles.clock.ms += 31 * DAY_MS
    tidy(roles.store, roles.schedules)
    assert roles.redis.keys(f"*{trial}*") == list(roles.folder.glob("archives/*")) == []


@pytest.mark.parametrize("fixture", ["format-1", "release-1"])
def test_release_1s_tournaments_are_archived_and_read_the_same(roles, fixture):
    with (FIXTURES / fixture / "hall.backup").open("rb") as file:
        copying.restore(roles.store, file, "hall.backup")
    cups = [roles.store.tournaments.event(each) for each in roles.store.tournaments.newest(0, 99)]
    ended = [cup.id for cup in cups if cup.state.is_over]
    ladders = [cup.id for cup in cups if cup.plan.is_ladder]

    def read(hall):
        return [(hall.exported(cup.id), hall.listed(tournament_id=cup.id)) for cup in cups]

    before = read(roles)
    roles.archiver.archive_old()
    assert ended and not any(map(roles.store.results.archived, ended))
    roles.clock.ms += 7 * DAY_MS
    roles.archiver.archive_old()
    for ladder in ladders:
        roles.change(ladder, "archive")
    assert not any(roles.redis.exists(keys.tournament(id_, "results")) for id_ in ended + ladders)
    assert read(roles.recomputing()) == before
    assert all(match.record.moves for matches, _ in before for match in matches[:1])

    for cup in (cup for cup in cups if cup.archived):
        (roles.folder / f"archives/{cup.id}/0").unlink()
        with pytest.raises(DataLoss, match="missing"):
            roles.another().exported(cup.id)


def test_a_running_hall_paces_and_archives_without_being_asked(tmp_path, shared_redis):
    with assembled_hall(tmp_path, shared_redis, workers=0, timings={"archive_s": 0.05}) as hall:
        worker = Roles(hall.redis_url, tmp_path / "files")
        ladder = hall.create(format="ladder", games_per_hour=1)
        assert worker.play(advance=False) == [0]
        with hall.later(3600):
            assert wait_for(lambda: worker.play(advance=False)) == [1]
        assert hall.change(ladder, "finish").state == pb.TOURNAMENT_STATE_FINISHED
        with hall.later(8 * 24 * 3600):
            wait_for(lambda: hall.tournament(ladder).tournament.archived)
        for path in tmp_path.glob("files/archives/*/*"):
            path.unlink()
        with pytest.raises(Refused, match="is missing") as refusal:
            hall.client().referee.GetRecord(referee_pb2.GetRecordRequest(match_id=f"{ladder}-0"))
        assert refusal.value.reason == "DATA_LOSS"
