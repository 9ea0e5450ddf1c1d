"""Which games a slot is given: each of them once, with few starts of bots."""

import random

import pytest

from tests.ageing.roles import resigned
from turnhall.v1 import referee_pb2, tournaments_pb2
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.rpc.access import Caller
from turnhall_services.store.corrections import _Voiding
from turnhall_services.store.documents import Role, encode
from turnhall_services.store.ids import MatchId
from turnhall_services.store.leases import WarmBots
from turnhall_services.store.load import present_load


def create(roles, size, format="round-robin", **settings):
    return roles.create(format, ["house:random"] * size, **settings)


class Slot:
    """It keeps the bots that it played last, and counts its starts."""

    def __init__(self, roles, cup, name, room, *, tells=True):
        self.roles, self.cup, self.name, self.room, self.tells = roles, cup, name, room, tells
        self.kept, self.starts, self.played = {}, 0, []

    def claim(self):
        warm = {self.cup: WarmBots(list(self.kept), self.room)} if self.kept and self.tells else {}
        return self.roles.store.leases.claim("test", slot=self.name, warm=warm)

    def fixture(self, number):
        return Fixture(self.roles.schedules.of_event(self.cup), MatchId(self.cup, number))

    def play(self, lease, games=None, game_ms=20):
        fixtures = [self.fixture(number) for number in lease.numbers[:games]]
        for entrant in (entrant for fixture in fixtures for entrant in fixture.entrants):
            self.starts += not self.kept.pop(entrant, False)
            self.kept[entrant] = True
            if len(self.kept) > self.room:
                del self.kept[next(iter(self.kept))]
        self.roles.send(lease, [resigned(fixture, False) for fixture in fixtures])
        self.roles.store.leases.end(lease.token, "released", game_ms=game_ms)
        self.played += lease.numbers[:games]


def play_out(roles, cup, slots, games_of=lambda lease: None):
    """All slots hold a lease at once. Return the starts for each game."""
    while leases := [(slot, lease) for slot in slots if (lease := slot.claim())]:
        for slot, lease in leases:
            assert lease.numbers == sorted(lease.numbers)
            slot.play(lease, games_of(lease))
        roles.director.advance(cup)
    played = sorted(number for slot in slots for number in slot.played)
    assert len(set(played)) == len(played) == roles.store.results.count(cup)
    assert roles.schedules.get(cup).latest().state.is_over
    return sum(slot.starts for slot in slots) / len(played)


@pytest.mark.parametrize(("size", "slots", "most_starts"), [(60, 1, 0.16), (61, 3, 0.22)])
def test_a_field_that_does_not_fit_is_played_in_bands(roles, size, slots, most_starts):
    cup = create(roles, size)
    starts = play_out(roles, cup, [Slot(roles, cup, f"s{n}", 24) for n in range(slots)])
    assert roles.store.results.count(cup) == size * (size - 1)
    assert starts < most_starts


def test_in_the_order_of_its_rounds_each_pairing_would_start_its_bots(roles):
    cup = create(roles, 30)
    assert play_out(roles, cup, [Slot(roles, cup, "one", 8, tells=False)]) > 0.8


@pytest.mark.parametrize(("room", "pace_ms"), [(12, 0), (4, 100)], ids=["fits", "paced"])
def test_other_round_robins_keep_the_order_of_their_rounds(roles, room, pace_ms):
    cup = create(roles, 12, pace_ms=pace_ms)
    play_out(roles, cup, [slot := Slot(roles, cup, "one", room)])
    assert slot.played == list(range(12 * 11))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("format", ["round-robin", "swiss"])
def test_runs_that_end_early_lose_and_repeat_no_game(roles, format, seed):
    chance = random.Random(seed)
    size, games = chance.randrange(9, 20), chance.choice([2, 4, 6])
    cup = create(roles, size, format, games=games)
    slots = [Slot(roles, cup, f"s{n}", chance.randrange(2, 12)) for n in range(3)]

    def games_of(lease):
        return chance.randint(1, len(lease.numbers))

    play_out(roles, cup, slots, games_of)
    if format == "round-robin":
        assert roles.store.results.count(cup) == games * size * (size - 1) // 2


def in_bands(roles):
    cup = create(roles, 30)
    slot = Slot(roles, cup, "one", 8)
    slot.play(slot.claim())
    lease = slot.claim()
    between = sorted(set(range(lease.numbers[0], lease.numbers[-1])) - set(lease.numbers))
    return slot, lease, between


def test_a_lease_does_not_cover_the_games_between_its_own(roles):
    slot, lease, between = in_bands(roles)
    batches = [resigned(slot.fixture(number), False) for number in (between[0], lease.numbers[-1])]
    request = referee_pb2.SubmitMovesRequest(lease=lease.token, batches=batches)
    reply = roles.referee._rule_on_batches(request, Caller("worker", Role.WORKER))
    assert [verdict.refusal.reason for verdict in reply.verdicts] == ["LEASE_LOST", ""]


def test_the_games_that_wait_are_counted_as_a_band_is_handed_back(roles):
    _, lease, _ = in_bands(roles)
    waiting = 30 * 29 - 2
    assert present_load(roles.store.connection).queued_games == waiting - len(lease.numbers)
    roles.store.leases.renew(lease.token, lease.numbers[8] + 1)
    assert present_load(roles.store.connection).queued_games == waiting - 9
    roles.store.leases.end(lease.token, "released")
    assert present_load(roles.store.connection).queued_games == waiting


def test_a_begun_game_of_a_band_goes_first_to_any_slot(roles):
    slot, lease, _ = in_bands(roles)
    begun = resigned(slot.fixture(lease.numbers[0]), False)
    roles.send(
        lease,
        [referee_pb2.MoveBatch(match_id=begun.match_id, seats=[0], moves=["a1-b1"], times_ms=[0])],
    )
    roles.store.leases.end(lease.token, "failed")
    assert Slot(roles, slot.cup, "other", 8).claim().numbers[0] == lease.numbers[0]


def test_a_slot_is_given_the_pairings_of_its_own_bots_and_the_one_that_has_waited_longest(roles):
    cup = create(roles, 42, "swiss")
    slot = Slot(roles, cup, "one", 100)
    slot.play(slot.claim())
    slot.kept = {bot: True for number in range(24, 42) for bot in slot.fixture(number).entrants}
    assert slot.claim().numbers == [2, 3, *range(24, 42)]


@pytest.mark.parametrize(("game_ms", "is_whole"), [(30, True), (1000, False)])
def test_a_pairing_is_shared_between_slots_only_if_it_is_slow(roles, game_ms, is_whole):
    cup = create(roles, 4, "swiss", games=6)
    slot = Slot(roles, cup, "one", 100)
    slot.play(slot.claim(), game_ms=game_ms)
    runs = [lease.numbers for lease in iter(slot.claim, None)]
    assert all(run[-1] % 6 == 5 for run in runs) == is_whole


def test_a_begun_game_does_not_wait_behind_the_band_of_a_slot_that_has_gone(roles):
    slot, lease, _ = in_bands(roles)
    gone, stays = (Slot(roles, slot.cup, name, 8) for name in ("gone", "stays"))
    gone.kept = stays.kept = slot.kept
    lost = gone.claim()
    match_id = str(slot.fixture(lease.numbers[0]).id)
    move = referee_pb2.MoveBatch(match_id=match_id, seats=[0], moves=["a1-b1"], times_ms=[0])
    roles.send(lease, [move])
    for each in (lease, lost):
        roles.store.leases.end(each.token, "released")
    assert stays.claim().numbers[0] == lease.numbers[0]


def void(roles, cup, numbers, queued=()):
    voiding = _Voiding(cup, dict.fromkeys(numbers, 1), [(n, n + 1) for n in queued])
    roles.store.connection.script("void_games")(encode(voiding))


def test_nor_does_a_game_that_the_jury_has_ordered(roles):
    slot, lease, _ = in_bands(roles)
    void(roles, slot.cup, [0, 1], queued=[0, 1])
    roles.store.leases.end(lease.token, "released")
    other = Slot(roles, slot.cup, "other", 8)
    other.kept = slot.kept
    assert other.claim().numbers == [0]


@pytest.mark.parametrize("count", [1, 40, 800])
def test_games_that_are_voided_leave_their_bands_and_no_others_do(roles, count):
    slot, lease, _ = in_bands(roles)
    voided = random.Random(count).sample(range(2, 30 * 29), count)
    void(roles, slot.cup, voided)
    roles.store.leases.end(lease.token, "released")
    left = [number for each in iter(slot.claim, None) for number in each.numbers]
    assert sorted(left) == sorted(set(range(2, 30 * 29)) - set(voided))


@pytest.mark.parametrize("seed", range(4))
def test_groups_and_stages_lose_and_repeat_no_game_whatever_becomes_of_the_leases(roles, seed):
    chance, leases = random.Random(seed), roles.store.leases
    sizes = [size := chance.randrange(7, 13), size + 1]
    stages = [
        {"format": "round-robin", "games": 2, "groups": 2, "advance": 4},
        {"format": "swiss", "games": 4, "rounds": 2},
    ]
    request = tournaments_pb2.CreateTournamentRequest(
        settings={"name": "cup", "ruleset": {"name": "dots"}, "stages": stages},
        entries=[{"bot": "house:random"}] * sum(sizes),
        start=True,
    )
    cup = roles.tournaments.CreateTournament(request, None).tournament.id
    slots = [Slot(roles, cup, f"s{room}", room) for room in (1, 2, 4, 7, 100)]
    while held := [(slot, lease) for slot in slots if (lease := slot.claim())]:
        numbers = [number for _, lease in held for number in lease.numbers]
        assert len(set(numbers)) == len(numbers)
        if is_paused := chance.random() < 0.2:
            roles.change(cup, "pause")
        for slot, lease in chance.sample(held, len(held)):
            kept = chance.randint(1, len(lease.numbers))
            if chance.random() < 0.2:
                leases.end(lease.token, "failed")
                slot.name += "'"
            else:
                leases.renew(lease.token, lease.numbers[kept - 1] + 1)
                slot.play(lease, chance.randint(1, kept), chance.choice([1, 50, 900]))
        if is_paused:
            roles.change(cup, "resume")
        roles.director.advance(cup)
    games = sum(size * (size - 1) for size in sizes) + 2 * 4 * 4
    assert sorted(number for slot in slots for number in slot.played) == list(range(games))
