"""Pairing a Swiss round by maximum-weight matching.

In order of importance: no second bye while someone has had none; no rematch; opponents as close in
points as can be; and within a score group, the top half against the bottom half.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, groupby

from turnhall.gamekit import choose

BYE = -1
# Matching is cubic, so in a larger field each bot is first offered only its nearest neighbours.
EXACT_FIELD = 128
FIRST_WINDOW = 6
# A long Swiss in a small field can leave itself no fresh round to play, unless it looks ahead.
LOOKAHEAD_FIELD = 40
LOOKAHEAD_ROUNDS = 6
LOOKAHEAD_TRIES = 24
_PRIME = 1_000_000_007

Pair = tuple[int, int]


def _key(first: int, second: int) -> Pair:
    return (first, second) if first < second else (second, first)


def pair_round(
    seeds: Sequence[int], points: Mapping[int, float], history: Iterable[Pair], rounds_left: int
) -> list[Pair]:
    """Pair everyone, leaders first. An odd one out comes last, paired with `BYE`.

    `history` holds all earlier pairings and byes, and `rounds_left` includes this round.
    """
    met = Counter(_key(*pair) for pair in history)
    ranked = sorted(seeds, key=lambda entrant: -points[entrant])
    if len(ranked) % 2:
        fewest = min(met[BYE, entrant] for entrant in seeds)
        met.subtract({(BYE, entrant): fewest for entrant in seeds})
    line = _fold(ranked, points) + [BYE] * (len(ranked) % 2)
    pairs = _closest_round(line, points, met)
    if len(line) <= LOOKAHEAD_FIELD and rounds_left > 1:
        pairs = _avoid_dead_end(pairs, line, met, min(rounds_left, LOOKAHEAD_ROUNDS))
    place = {entrant: index for index, entrant in enumerate([*ranked, BYE])}
    pairs = [(a, b) if place[a] < place[b] else (b, a) for a, b in pairs]
    return sorted(pairs, key=lambda pair: (pair[1] == BYE, place[pair[0]]))


def _fold(ranked: Sequence[int], points: Mapping[int, float]) -> list[int]:
    """Line everyone up beside their ideal opponent."""
    line: list[int] = []
    for _, equals in groupby(ranked, key=points.__getitem__):
        group = list(equals)
        if len(line) % 2:
            line.append(group.pop(0))
        half = len(group) // 2
        for pair in zip(group[:half], group[half:], strict=False):
            line += pair
        line += group[2 * half :]
    return line


def _cheapest_matching(nodes: int, costs: list[tuple[int, int, int]]) -> list[Pair] | None:
    """The cheapest way to pair off all the nodes, if there is any."""
    import rustworkx

    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(nodes))
    ceiling = 1 + max((cost for _, _, cost in costs), default=0)
    # A tiny pseudo-random term in each weight breaks ties, so that the library's order doesn't.
    unit = _PRIME * nodes
    graph.add_edges_from(
        [(a, b, (ceiling - cost) * unit + pow(7, a * nodes + b, _PRIME)) for a, b, cost in costs]
    )
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted(matching) if 2 * len(matching) == nodes else None


def _closest_round(line: list[int], points: Mapping[int, float], met: Counter[Pair]) -> list[Pair]:
    size = len(line)
    has_bye = line[-1] == BYE
    players = size - has_bye
    half_points = [round(2 * points[entrant]) for entrant in line[:players]]
    lowest = min(half_points)
    half_points.append(lowest)
    # Each kind of cost outweighs all that the lesser kinds could add up to.
    gap_cost = size * size
    rematch_cost = gap_cost * size * (max(half_points) - lowest + 1) ** 2
    bye_takers = [i for i in range(players) if has_bye and not met[BYE, line[i]]]

    def attempt(window: int, *, rematches: bool) -> list[Pair] | None:
        offered = [(i, j) for i in range(players) for j in range(i + 1, players)[:window]]
        offered += [(i, players) for i in bye_takers[-window:]]
        costs = []
        for i, j in offered:
            meetings = met[_key(line[i], line[j])]
            if rematches or not meetings:
                gap = half_points[i] - half_points[j]
                costs.append((i, j, meetings * rematch_cost + gap * gap * gap_cost + j - i))
        return _cheapest_matching(size, costs)

    window = size if size <= EXACT_FIELD else FIRST_WINDOW
    while (matching := attempt(window, rematches=False)) is None and window < size:
        window *= 4
    matching = matching or attempt(size, rematches=True)
    assert matching is not None, "with rematches allowed, anyone can meet anyone"
    return [(line[i], line[j]) for i, j in matching]


def _avoid_dead_end(
    pairs: list[Pair], line: list[int], met: Counter[Pair], rounds: int
) -> list[Pair]:
    """Keep `pairs`, unless another round would put off the first rematch for longer."""
    field = sorted(line)
    fresh = {pair for pair in combinations(field, 2) if not met[pair]}
    choices = Counter(entrant for pair in fresh for entrant in pair)
    fewest = min(choices[entrant] for entrant in field)
    rounds = min(rounds, fewest)
    # By Dirac's theorem a round exists while each can still meet half of the field.
    if rounds < 2 or fewest - rounds + 1 >= len(field) // 2:
        return pairs
    if _fresh_rounds(field, fresh - {_key(*pair) for pair in pairs}, rounds - 1):
        return pairs
    return _fresh_rounds(field, fresh, rounds) or pairs


def _fresh_rounds(field: list[int], fresh: set[Pair], rounds: int) -> list[Pair] | None:
    """The first of that many rounds that use no pair twice, if a few shuffled tries find them."""
    node = {entrant: index for index, entrant in enumerate(field)}
    for attempt in range(LOOKAHEAD_TRIES):
        # The same costs come up next round, so what is found now can be found again.
        costs = {
            (node[a], node[b]): choose(b"swiss", f"{a}-{b}", attempt, 1 << 30)
            for a, b in sorted(fresh)
        }
        found = []
        while matching := _cheapest_matching(len(field), [(*k, c) for k, c in costs.items()]):
            found.append(matching)
            if len(found) == rounds:
                return [(field[i], field[j]) for i, j in found[0]]
            for pair in matching:
                del costs[_key(*pair)]
    return None
