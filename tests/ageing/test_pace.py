"""A ladder's `games_per_hour`."""

import pytest

from tests.ageing.roles import HOUSE
from tests.support.acting_worker import batch
from turnhall.v1 import tournaments_pb2 as pb

HOUR_MS = 3600 * 1000


def sweep(coordinators, ladder, times, step_ms, *, has_workers=True):
    """Return how many games are played after each sweep."""
    counts = []
    for _ in range(times):
        for each in coordinators:
            each.director.advance(ladder)
        counts.append(len(coordinators[0].play()) if has_workers else 0)
        coordinators[0].clock.ms += step_ms
    return counts


@pytest.mark.parametrize(
    ("per_hour", "step_ms", "expected"),
    [
        (1, HOUR_MS // 4, [1, 0, 0, 0] * 5),
        (3600, 500, [1, 0] * 10),
        (2400, 1000, [1, 0, 1] + [1, 0, 1] * 6),
        (36_000, 500, [1] + [5] * 19),
        (720_000, 500, [1] + [100] * 3),
    ],
)
def test_games_are_spread_evenly_however_many_coordinators_there_are(
    roles, per_hour, step_ms, expected
):
    ladder = roles.create(games_per_hour=per_hour)
    assert sweep([roles, roles.another()], ladder, len(expected), step_ms) == expected


@pytest.mark.parametrize("per_hour", [1, 3600])
@pytest.mark.parametrize("holdup", ["pause", "no coordinator", "no worker"])
def test_lost_time_is_not_made_up_for(roles, per_hour, holdup):
    ladder, half = roles.create(games_per_hour=per_hour), HOUR_MS // per_hour // 2
    sweep([roles], ladder, 4, half)
    if holdup == "pause":
        roles.change(ladder, "pause")
        assert not any(sweep([roles], ladder, 10, HOUR_MS))
        roles.change(ladder, "resume")
    elif holdup == "no worker":
        sweep([roles], ladder, 10, HOUR_MS, has_workers=False)
    else:
        roles.clock.ms += 10 * HOUR_MS
    assert sweep([roles.another()], ladder, 6, half) == [1, 0] * 3


def test_long_games_do_not_hold_up_the_next(roles):
    ladder, leases = roles.create(games_per_hour=60), []
    for _ in range(20):
        roles.director.advance(ladder)
        leases.append(roles.store.leases.claim("test"))
        roles.clock.ms += 60_000
    assert [list(lease.numbers) for lease in leases] == [[number] for number in range(20)]


def test_a_game_that_gave_up_its_slot_does_not_put_off_the_next(roles):
    ladder = roles.create(games_per_hour=1)
    lease = roles.store.leases.claim("test")
    roles.send(lease, [batch(f"{ladder}-0", [(0, "a1-b1")])])
    roles.store.leases.end(lease.token, "released")
    sweep([roles], ladder, 3, HOUR_MS // 2, has_workers=False)
    assert roles.redis.lrange(f"th:t:{ladder}:queue", 0, -1) == [b"0 1", b"1 2"]


def test_a_newcomer_to_a_slow_ladder_plays_in_the_next_pair(roles):
    ladder = roles.create(bots=HOUSE[:2], games_per_hour=1)
    sweep([roles], ladder, 5, HOUR_MS)
    request = pb.EnterBotRequest(tournament_id=ladder, entry={"bot": HOUSE[2]})
    roles.tournaments.EnterBot(request, None)
    sweep([roles], ladder, 3, HOUR_MS)
    assert [match.number for match in roles.listed(bot=HOUSE[2])] == [7, 6]
