import random
from collections import Counter

import pytest

from tests.tournaments.playing import Run, by_luck, one_stage
from turnhall.tournaments.swiss import pair_round


def rematches(run):
    pairings = run.pairings()
    return len(pairings) - len({frozenset(pairing.seats) for pairing in pairings})


def every_round(bots):
    if not bots:
        yield []
    for rival in bots[1:]:
        for rest in every_round([bot for bot in bots[1:] if bot != rival]):
            yield [(bots[0], rival), *rest]


def test_the_top_half_meets_the_bottom_half_and_the_last_seed_has_the_bye():
    run = Run(one_stage("swiss"), 9)
    assert [pairing.seats for pairing in run.pairings()] == [(0, 4), (1, 5), (2, 6), (3, 7)]
    assert [bye.entrants for bye in run.blocks[0].byes] == [(8,)]


@pytest.mark.parametrize("bots", [*range(2, 19), 33])
def test_there_is_no_rematch_until_everyone_has_met_everyone(bots):
    rounds = bots - 1 + bots % 2
    for seed in range(4 if bots < 12 else 1):
        run = Run(one_stage("swiss", rounds=rounds), bots, by_luck(seed)).play()
        assert len(run.blocks) == rounds
        assert rematches(run) == 0
        assert {row.byes for row in run.report().rows} == {bots % 2}


@pytest.mark.parametrize("bots", [3, 5, 7])
def test_nobody_has_another_bye_while_someone_has_had_fewer(bots):
    byes = Counter(dict.fromkeys(range(bots), 0))
    for block in Run(one_stage("swiss", rounds=3 * bots), bots, by_luck(1)).play().blocks:
        byes.update(block.byes[0].entrants)
        assert max(byes.values()) - min(byes.values()) <= 1
    assert set(byes.values()) == {3}


@pytest.mark.parametrize("seed", range(30))
def test_a_round_has_the_fewest_rematches_and_then_the_closest_scores(seed):
    luck, bots = random.Random(seed), list(range(8))
    points = {bot: luck.randrange(9) / 2 for bot in bots}
    history = {tuple(sorted(luck.sample(bots, 2))) for _ in range(2 * seed)}

    def cost(pairs):
        again = sum(tuple(sorted(pair)) in history for pair in pairs)
        return again, sum((points[first] - points[second]) ** 2 for first, second in pairs)

    assert cost(pair_round(bots, points, history, 1)) == min(map(cost, every_round(bots)))


def test_a_large_field_looks_further_when_its_neighbours_have_all_met():
    history = [(0, rival) for rival in range(1, 200) if rival != 99]
    assert (0, 99) in pair_round(range(200), dict.fromkeys(range(200), 0.0), history, 1)


def test_a_bye_scores_as_a_pairing_won_and_buchholz_adds_up_the_opponents():
    rows = Run(one_stage("swiss", rounds=2), 3).play().report().rows
    assert [(r.entrant, r.points, r.played, r.byes, r.buchholz) for r in rows] == [
        (0, 4, 4, 0, 4),
        (1, 2, 2, 1, 6),
        (2, 2, 2, 1, 6),
    ]


def test_a_withdrawn_bot_finishes_its_round_and_is_paired_no_more():
    run = Run(one_stage("swiss", rounds=3), 6)
    run.retired.add(2)
    assert {game.round for game in run.play().played if 2 in game.seats} == {1}
    assert [len(block.byes) for block in run.blocks] == [0, 1, 1]


def test_rounds_to_come_are_shown_unpaired_under_the_ids_they_will_have():
    run = Run(one_stage("swiss", rounds=3), 5).play(4)
    early, late = (each.report().stages[0].pairings for each in (run, Run(run.plan, 5).play()))
    assert [(v.pairing, v.round, v.slot, v.bye) for v in early] == [
        (v.pairing, v.round, v.slot, v.bye) for v in late
    ]
    assert (early[0].points, early[0].winner) == ((2, 0), 0)
    assert {view.entrants for view in early if view.round == 3} == {(-1, -1)}
