"""Seeded fuzzing of every call: a reply or a clean refusal, and never a failure of the hall's."""

import os
import random
import secrets

import pytest
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message_factory import GetMessageClass

from tests.referee.test_people import Friendly
from tests.support.acting_worker import ActingWorker, batch
from tests.support.calls import call, every_call
from turnhall.client import Refused
from turnhall.client.protos import timestamp
from turnhall.games.registry import own_rules_version
from turnhall.v1 import bots_pb2, contests_pb2, records_pb2, referee_pb2
from turnhall.v1 import tournaments_pb2 as pb

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
NUMBERS = [0, 1, 2, 3, 7, -1, 1000, 2**31 - 1, -(2**31)]
FLOATS = [0, 1.5, -1, 1e30, float("nan"), float("inf")]
TEXTS = [
    *("", " ", "0", "-1", "9" * 30, "٣", "\0", "*", "../..", "a/b@c", "@", "ё" * 70, "x" * 5000),
    *("{}", "[", '{"size": 5}', '{"size": "99x99"}', '{"lexicon": "missing.txt"}', "\u202e"),
    *("dots", "words", "krestoslovitsa", "swiss", "ladder", "double-elimination", "timeout"),
    *("a1-b1", "resign", "pass", "8H ЗАБОР", "house:random", "house:", "admin", "admin/far@1"),
]


@pytest.fixture(scope="module")
def stage(workerless_hall):
    """Real things for requests to name, so that they get past the first check."""
    hall = workerless_hall
    remote = hall.client().bots.RegisterRemoteBot(bots_pb2.RegisterRemoteBotRequest(name="far"))
    return hall, remote


def plausible_requests(hall, remote):
    """For each field's name, a value that would do."""
    cup = hall.create(games=100, name="fuzzed")
    worker = ActingWorker(hall.client(hall.worker_token))
    while not (games := worker.claim()) or worker.run.tournament_id != cup:
        assert worker.lease
    friendly = Friendly(hall, "krestoslovitsa", "")
    ruleset = records_pb2.Ruleset(name="dots")
    stages = [pb.Stage(format="round-robin", games=2)]
    return {
        "tournament_id": cup,
        "match_id": friendly.id,
        "seat_token": friendly.tokens[0],
        "lease": worker.lease,
        "batches": [batch(games[0].match_id, [(0, "a1-b1")])],
        "rules_version": own_rules_version(),
        "bot": remote.version.reference,
        "connection": remote.connection,
        "key": "dots",
        "name": "far",
        "file_name": "mine.py",
        "ruleset": ruleset,
        "seats": [referee_pb2.SeatRequest(), referee_pb2.SeatRequest()],
        "settings": pb.TournamentSettings(name="made", ruleset=ruleset, stages=stages),
        "entries": [pb.Entry(bot="house:random"), pb.Entry(bot="house:greedy")],
        "entry": pb.Entry(bot="house:strong"),
        "start": True,
    }


def plausible_contest(hall, final, is_new):
    settings = contests_pb2.ContestSettings(
        name=f"fuzzed-{secrets.token_hex(3)}",
        final=final,
        join="open",
        deadline=timestamp(hall.now_ms() + 3_600_000),
    )
    if not is_new:
        hall.client().contests.CreateContest(contests_pb2.CreateContestRequest(settings=settings))
    users = [contests_pb2.RosterRow(name=f"member of {settings.name}", team="red")]
    return {"contest": settings.name, "settings": settings, "users": users, "announce": "Hello"}


def scalar(field, chance):
    if field.type == FieldDescriptor.TYPE_STRING:
        return chance.choice(TEXTS)
    if field.type == FieldDescriptor.TYPE_BYTES:
        return chance.choice([b"", b"PK\3\4", b"\xff\xfe", chance.randbytes(50)])
    if field.type == FieldDescriptor.TYPE_BOOL:
        return chance.random() < 0.5
    if field.type in (FieldDescriptor.TYPE_FLOAT, FieldDescriptor.TYPE_DOUBLE):
        return chance.choice(FLOATS)
    # It is how long the hall may keep the caller waiting.
    return chance.choice([0, -1, 1] if field.name == "wait_ms" else NUMBERS)


def mutate(message, chance):
    if not message.DESCRIPTOR.fields:
        return
    field = chance.choice(message.DESCRIPTOR.fields)
    value = getattr(message, field.name)
    if field.message_type and field.message_type.GetOptions().map_entry:
        key, item = field.message_type.fields
        value[scalar(key, chance)] = scalar(item, chance)
    elif field.message_type and field.is_repeated:
        mutate(chance.choice(value) if value and chance.random() < 0.7 else value.add(), chance)
    elif field.message_type:
        value.SetInParent()
        mutate(value, chance)
    elif field.is_repeated:
        del value[chance.randint(0, len(value)) :]
        value.append(scalar(field, chance))
    else:
        setattr(message, field.name, scalar(field, chance))


@pytest.mark.parametrize("method", every_call(), ids=lambda method: method.name)
def test_a_call_answers_or_refuses_cleanly(hall, stage, method):
    chance, plausible = random.Random(method.name), plausible_requests(*stage)
    is_workers = method.containing_service.name == "WorkService" or method.name == "SubmitMoves"
    fields = method.input_type.fields_by_name
    if method.containing_service.name == "ContestService":
        plausible |= plausible_contest(hall, plausible["settings"], is_new="contest" not in fields)
    for _ in range(ROUNDS):
        request = GetMessageClass(method.input_type)(
            **{name: value for name, value in plausible.items() if name in fields}
        )
        for _ in range(chance.randint(1, 3)):
            mutate(request, chance)
        raw = request.SerializeToString() if chance.random() < 0.95 else chance.randbytes(20)
        try:
            call(hall, method, raw, hall.worker_token if is_workers else hall.admin_token)
        except Refused as refusal:
            assert refusal.reason != refusal.code.name or refusal.reason == "NOT_FOUND", request
    assert "Traceback" not in hall.log.read_text()
