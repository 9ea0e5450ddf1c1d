"""A hall with a game from another package: one with dice, and no secrets."""

import hashlib
import json

import pytest

from tests.games.conftest import with_dice  # noqa: F401
from tests.referee.friendly import Friendly
from tests.sharing.people import Slot
from turnhall.client import Refused
from turnhall.client.protos import record_from_message
from turnhall.matches.audit import referee_record
from turnhall.v1 import referee_pb2, work_pb2

pytestmark = pytest.mark.usefixtures("with_dice")


def test_the_key_is_withheld_during_play_and_then_makes_the_record_valid(hall):
    match = Friendly(hall, "dice", "")
    for turn in range(6):
        seen = match.view()
        assert (seen.key, seen.deal_over, json.loads(seen.setup_json)) == ("", False, {"turns": 6})
        assert match.move(turn % 2, "keep").ruling.points == json.loads(seen.view_json)["die"]
    record = match.referee.GetRecord(referee_pb2.GetRecordRequest(match_id=match.id)).record
    assert hashlib.sha256(bytes.fromhex(record.key)).hexdigest() == seen.key_hash
    verdict = referee_record(record_from_message(record), None).verdict
    assert (verdict.error, verdict.skipped, verdict.reason) == (None, (), "all_rolled")


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"dots": 1, "words": 2, "dice": 1}, "for words, this worker has version 2"),
    ],
)
def test_each_game_has_its_own_rules_version(hall, rules, cause):
    request = work_pb2.ClaimWorkRequest(worker="test", rules_version=1, game_rules=rules)
    with pytest.raises(Refused, match=cause):
        hall.client(hall.worker_token).work.ClaimWork(request)


def test_only_a_worker_that_has_the_game_is_given_it(workerless_hall):
    hall = workerless_hall
    dice, dots = hall.create(game="dice"), hall.create()
    # The first says no more than a worker of release 1.
    old, new = Slot(hall), Slot(hall, game_rules={"dice": 1})
    assert [old.take(), old.take(), old.take()] == [dots, dots, ""]
    assert Slot(hall, game_rules={"dice": 2}).take() == ""
    old.report()
    assert hall.tournament(dice).lacking == ["game:dice"]
    assert new.take() == dice
