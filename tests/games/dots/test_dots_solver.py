import os
from functools import cache
from random import Random

import pytest

from tests.support.dots_table import Solution
from turnhall.games.dots.board import board_of, boxes_closed, is_safe
from turnhall.games.dots.chains import EDGE, LOOP
from turnhall.games.dots.solver import OutOfBudget, Solver, is_compiled
from turnhall.games.dots.solver.compiled import search_type
from turnhall.games.rulesets import load_ruleset

MARGINS = {"2x2": -1, "2x3": 0, "2x4": -1, "3x3": 2, "3x4": -2, "3x5": 2, "4x4": -3, "3x6": -2}

needs_compiled = pytest.mark.skipif(not is_compiled(), reason="the solver isn't compiled")


@pytest.fixture(params=[pytest.param("compiled", marks=needs_compiled), "interpreted"])
def either_path(request, monkeypatch):
    if request.param == "interpreted":
        monkeypatch.setenv("TURNHALL_PURE_PYTHON", "1")


def position(board, free_lines, random, care=1.0):
    """With the chance `care`, a move takes a box or else gives none away."""
    free = board.all_lines
    while free.bit_count() > free_lines:
        lines = board.lines_in(free)
        if random.random() < care:
            closing = [line for line in lines if boxes_closed(line, free)]
            lines = closing or [line for line in lines if is_safe(line, free)] or lines
        free ^= random.choice(lines).bit
    return free


def new_search(words=1 << 14):
    search = search_type()(memoryview(bytearray(8 * words)).cast("Q"))
    search.allow(10**9, bool)
    return search


@pytest.mark.parametrize(("size", "margin"), MARGINS.items())
def test_the_first_players_margin_under_perfect_play(size, margin):
    board = board_of(*map(int, size.split("x")))
    if len(board.lines) > 17 and not is_compiled():
        pytest.skip("too deep to interpret")
    assert Solver(board).value(board.all_lines) == margin


@pytest.mark.parametrize("seed", range(4))
def test_the_plain_table_agrees_with_minimax_through_the_rules(seed):
    ruleset = load_ruleset("dots", {"size": "6x7"}, None)

    @cache
    def minimax(free):
        state = ruleset.restore(0, (0, 0), {"free": free})
        values = []
        for move in free:
            child, ruling = state.play(0, move)
            rest = minimax(tuple(child.view(0)["free"]))
            values.append(ruling.points + (rest if child.to_move == 0 else -rest))
        return max(values, default=0)

    corner = [line.name for line in ruleset.board.lines if max(line.name[0], line.name[3]) < "e"]
    free = tuple(name for name in corner[:20] if name in Random(seed).sample(corner[:20], 11))
    mask = ruleset.restore(0, (0, 0), {"free": free}).free
    assert Solution(ruleset.board, mask).value(mask) == minimax(free)


@pytest.mark.parametrize("size", [(2, 7), (3, 4), (4, 4), (3, 7), (5, 5), (6, 6)], ids=str)
def test_every_answer_agrees_with_the_plain_table(size, either_path):
    board, random = board_of(*size), Random(str(size))
    solver = Solver(board, table_mb=1)
    for care in (0, 0.8, 1):
        free = position(board, 19, random, care)
        table = Solution(board, free)
        while free:
            lines = board.lines_in(free)
            values, top = [table.move_value(free, line) for line in lines], table.value(free)
            target = top - random.randrange(4)
            assert values[lines.index(solver.line_reaching(free, target))] >= target
            assert solver.line_reaching(free, top + 1) is None
            assert solver.value(free) == top
            best = [line for line, value in zip(lines, values, strict=True) if value == top]
            assert solver.best_lines(free) == best
            assert [solver.move_value(free, line) for line in lines] == values
            free ^= random.choice(lines).bit


def test_a_full_board_has_no_value_and_no_move():
    solver = Solver(board_of(3, 3))
    assert (solver.value(0), solver.best_lines(0), solver.line_reaching(0, 0)) == (0, [], None)


def test_the_largest_board_is_solved_as_one_chain_of_all_its_boxes(either_path):
    board = board_of(26, 26)
    path = [board.boxes[25 * r + (24 - c if r % 2 else c)] for r in range(25) for c in range(25)]
    links = sum(path[at].sides & path[at + 1].sides for at in range(624))
    free = links | board.line_named["a1-b1"].bit | board.line_named["y26-z26"].bit
    assert Solver(board).value(free) == -625


@pytest.mark.parametrize(
    ("chains", "loops", "margin"),
    [([5, 6, 7], [], 10), ([], [10, 12], 14), ([3], [10, 12], 11), ([4] * 40 + [9] * 40, [8], 204)],
)
def test_long_chains_and_loops_give_the_controlled_value(chains, loops, margin, either_path):
    """Control costs 4 a chain and 8 a loop, but for the last one (Berlekamp)."""
    ends = [(size, EDGE, EDGE) for size in chains] + [(size, LOOP, LOOP) for size in loops]
    search = new_search()
    assert search.bound(ends, -margin) == search.bound(ends, 1 - margin) == -margin
    assert search.known(ends[::-1]) == (-margin, -margin)


def test_shapes_that_look_alike_from_every_junction_are_told_apart(either_path):
    def ring(junctions):
        links = zip(junctions, [*junctions[1:], junctions[0]], strict=True)
        return [(0, *sorted(link)) for link in links] + [(1, EDGE, at) for at in junctions]

    search = new_search()
    search.bound(ring([1, 2, 3, 4, 5, 6, 7, 8]), 0)
    assert search.known(ring([5, 2, 8, 4, 1, 7, 6, 3])) != (-16, 16)
    assert search.known(ring([1, 2, 3, 4]) + ring([5, 6, 7, 8])) == (-16, 16)


def test_a_table_of_one_bucket_gives_the_same_answers(either_path):
    square = [(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 1, 4)]
    empty_3x3 = square + [(0, EDGE, junction) for junction in (1, 2, 3, 4)] * 2
    assert [new_search(words=8).bound(empty_3x3, target) for target in (2, 3)] == [2, 2]


def test_a_search_that_ran_out_of_nodes_goes_on_where_it_stopped(either_path):
    board = board_of(3, 4)
    solver, stops = Solver(board), 0
    while True:
        before = solver.nodes
        solver.allow(1000)
        try:
            assert solver.value(board.all_lines) == -2
            break
        except OutOfBudget:
            assert 1000 <= solver.nodes - before < 1100
            stops += 1
    assert stops > 0


def test_a_search_stops_when_it_is_told_to(either_path):
    board = board_of(6, 6)
    solver = Solver(board)
    solver.allow(should_stop=lambda: solver.nodes > 5000)
    with pytest.raises(OutOfBudget):
        solver.value(board.all_lines)
    assert solver.nodes < 10_000


def test_too_many_chains_are_refused_with_no_search(either_path):
    board = board_of(26, 26)
    with pytest.raises(OutOfBudget):
        Solver(board).value(board.all_lines)


@needs_compiled
def test_the_compiled_and_the_interpreted_search_take_the_same_steps(monkeypatch):
    ladder = [(0, at, at + 1) for at in range(1, 6)] + [
        (at % 3, EDGE, at) for at in range(1, 7)
    ] * 2
    compiled = new_search(words=64)
    monkeypatch.setenv("TURNHALL_PURE_PYTHON", "1")
    interpreted = new_search(words=64)
    assert type(compiled) is not type(interpreted)
    assert compiled.bound(ladder, 0) == interpreted.bound(ladder, 0)
    assert compiled.nodes == interpreted.nodes > 100


@pytest.mark.skipif(not os.environ.get("CI"), reason="only CI is sure to have a C compiler")
def test_ci_runs_the_compiled_solver():
    assert is_compiled(), "install again with -v to see why the build fell back"
