"""The numerical side of the Bradley-Terry fit. Strengths here are natural logs of odds.

The estimate is the posterior mode under a normal prior. Its covariance is a sandwich clustered by
deal (Liang and Zeger, 1986), so games that share a deal count for what they really tell. A sandwich
is too sure of itself on few or one-sided games, and there it leans on the model's own variance.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from math import log
from typing import NamedTuple

import numpy as np
from msgspec import structs

from turnhall.ratings.evidence import Duel, Evidence, TableScore
from turnhall.ratings.laplacians import Floats, Indexes, PlayerGraph, laplacians_of

ELO_PER_LOGIT = 400 / log(10)
# How many evenly matched games' worth of trust the model's variance gets against the observed one.
MODEL_GAMES = 4.0
MAX_STEPS = 100
SETTLED = 1e-6


class Estimate(NamedTuple):
    elo: float
    distinct_elo: float
    """With each repeated deal's weight taken away."""
    error_elo: float


class Links(NamedTuple):
    """Columns, with a row for each two players of each duel or table."""

    first: Indexes
    second: Indexes
    games: Floats
    points: Floats
    distinct: Floats
    """The share of the games that were no repeats."""
    deals: Floats
    """How many independent observations the games make."""


def _win_chance(lead: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(lead / 2)


def _distinct_share(games: Floats, repeats: Floats, deal_size: int) -> Floats:
    """One deal always counts, even if it first came up in a tournament that is left out."""
    distinct = np.maximum(games - deal_size * repeats, np.minimum(games, deal_size))
    return np.asarray(distinct / games)


class _Duels:
    def __init__(self, duels: dict[tuple[int, int], Duel]) -> None:
        keys = np.fromiter(chain.from_iterable(duels), np.intp).reshape(-1, 2)
        counts = np.fromiter(chain.from_iterable(map(structs.astuple, duels.values())), np.int32)
        # A fixed order keeps the rounding of sums the same in whatever order results came.
        order = np.lexsort(keys.T)
        keys, counts = keys[order], counts.reshape(len(keys), -1)[order]
        self.outcomes, self.pairs = counts[:, :3], counts[:, 3:8]
        games, pairs = self.outcomes.sum(axis=1, dtype=float), self.pairs.sum(axis=1, dtype=float)
        self.unpaired_share = 1 - 2 * pairs / games
        self.links = Links(
            keys[:, 0],
            keys[:, 1],
            games,
            self.outcomes @ np.array([1, 0.5, 0]),
            _distinct_share(games, counts[:, 8].astype(float), 2),
            games - pairs,
        )

    def scatter(self, strength: Floats) -> Floats:
        """For each link, the sum over deals of the squared surprise in points."""
        chance = _win_chance(strength[self.links.first] - strength[self.links.second])[:, None]
        by_pair = (self.pairs * (np.arange(5) / 2 - 2 * chance) ** 2).sum(axis=1)
        by_game = (self.outcomes * (np.array([1, 0.5, 0]) - chance) ** 2).sum(axis=1)
        return np.asarray(by_pair + self.unpaired_share * by_game)


class _Tables:
    """Tables of one size, each game read as a result between every two of its players."""

    def __init__(self, rows: Sequence[tuple[tuple[int, ...], TableScore]]) -> None:
        self.players = np.array([players for players, _ in rows], np.intp)
        self.seats = seats = self.players.shape[1]
        self.left, self.right = left, right = np.triu_indices(seats, 1)
        self.sums = np.array([table.sums for _, table in rows], float) / 2
        self.products = np.array([table.products for _, table in rows], float)[:, left, right] / 4
        above = np.array([table.above for _, table in rows], float)
        counts = np.array([(table.games, table.deals, table.repeats) for _, table in rows], float)
        games, self.deals, repeats = (np.repeat(counts[:, [i]], len(left), 1) for i in range(3))
        self.unpaired = games - seats * self.deals
        # Among equals a finishing order varies (seats + 1) / 3 times as much as separate duels.
        self.weight = 3 / (seats + 1)
        self.links = Links(
            self.players[:, left].ravel(),
            self.players[:, right].ravel(),
            self.weight * games.ravel(),
            self.weight * (games + above[:, left, right] - above[:, right, left]).ravel() / 2,
            _distinct_share(games, repeats, seats).ravel(),
            # A deal tells seats - 1 things, shared among its links.
            (self.deals + self.unpaired).ravel() * 2 / seats,
        )

    def scatter(self, strength: Floats) -> Floats:
        """A table's surprises add up to 0, so minus their products make up their squares."""
        seated, left, right = strength[self.players], self.left, self.right
        chance = _win_chance(seated[:, :, None] - seated[:, None, :])
        expected = self.seats * (chance.sum(axis=2) - 0.5)
        together = (
            self.products
            - self.sums[:, left] * expected[:, right]
            - self.sums[:, right] * expected[:, left]
            + self.deals * expected[:, left] * expected[:, right]
        )
        unpaired = self.unpaired * chance[:, left, right] * chance[:, right, left]
        return np.asarray(self.weight * (unpaired - self.weight * together)).ravel()


def _mode(links: Links, share: Floats | float, start: Floats, precision: float) -> Floats:
    """Newton's method, halving any step that would make the fit worse."""
    games, points, size = links.games * share, links.points * share, len(start)

    def misfit(strength: Floats) -> float:
        lead = strength[links.first] - strength[links.second]
        prior = precision * (strength * strength).sum() / 2
        return float((games * np.logaddexp(0, lead) - points * lead).sum() + prior)

    laplacian = laplacians_of(PlayerGraph(links.first, links.second, size, precision))
    strength, current = start, misfit(start)
    for _ in range(MAX_STEPS):
        chance = _win_chance(strength[links.first] - strength[links.second])
        surprise = points - games * chance
        pull = np.bincount(links.first, surprise, size) - np.bincount(links.second, surprise, size)
        step = laplacian(games * chance * (1 - chance)).solve(pull - precision * strength)
        while np.abs(step).max() > SETTLED and (trial := misfit(strength + step)) > current:
            step /= 2
        strength = strength + step
        # The error left after a step is about the step's square.
        if np.abs(step).max() ** 2 <= SETTLED:
            break
        current = trial
    return strength


def _variances(links: Links, scatter: Floats, strength: Floats, precision: float) -> Floats:
    """Of each strength against the mean of the island."""
    size, first, second = len(strength), links.first, links.second
    chance = _win_chance(strength[first] - strength[second])
    modelled = links.distinct * links.games * chance * (1 - chance)
    curvature = laplacians_of(PlayerGraph(first, second, size, precision))(modelled)
    resistance = curvature.resistances()
    # The fit has bent towards each link by its leverage, hiding that much of the scatter.
    hidden = np.minimum(modelled * resistance / (links.distinct * links.deals), 1)
    observed = links.distinct * scatter + hidden * modelled
    trust = 4 / (4 + MODEL_GAMES * resistance)
    return np.asarray(np.maximum(curvature.sandwich(trust * observed + (1 - trust) * modelled), 0))


def _sources(evidence: Evidence) -> list[_Duels | _Tables]:
    by_size = defaultdict(list)
    for players in sorted(evidence.tables):
        by_size[len(players)].append((players, evidence.tables[players]))
    sources: list[_Duels | _Tables] = [_Tables(rows) for rows in by_size.values()]
    return [*sources, _Duels(evidence.duels)] if evidence.duels else sources


def estimate(evidence: Evidence, islands: list[list[int]], prior_elo: float) -> dict[int, Estimate]:
    """Fit each island by itself. Nothing but the prior says how islands compare."""
    precision = (ELO_PER_LOGIT / prior_elo) ** 2
    sources = _sources(evidence)
    links = Links(*map(np.concatenate, zip(*(source.links for source in sources), strict=True)))
    players = max(island[-1] for island in islands) + 1
    home, place = np.zeros(players, np.intp), np.zeros(players, np.intp)
    for index, island in enumerate(islands):
        home[island], place[island] = index, np.arange(len(island))

    strength, distinct_strength, parts = np.zeros(players), np.zeros(players), []
    link_homes = np.where(links.first == links.second, -1, home[links.first])
    for index, island in enumerate(islands):
        rows = np.flatnonzero(link_homes == index)
        part = Links(
            place[links.first[rows]],
            place[links.second[rows]],
            links.games[rows],
            links.points[rows],
            links.distinct[rows],
            links.deals[rows],
        )
        parts.append((rows, part))
        strength[island] = found = _mode(part, 1.0, np.zeros(len(island)), precision)
        has_repeats = part.distinct.min() < 1
        distinct_strength[island] = (
            _mode(part, part.distinct, found, precision) if has_repeats else found
        )

    scatter = np.concatenate([source.scatter(distinct_strength) for source in sources])
    shares = np.array([len(island) for island in islands]) / sum(map(len, islands))
    # Each island's level is one draw from the prior, measured against the mean of everyone.
    level_variances = (1 - 2 * shares + (shares * shares).sum()) / precision
    estimates = {}
    for island, (rows, part), level in zip(islands, parts, level_variances, strict=True):
        variances = _variances(part, scatter[rows], distinct_strength[island], precision)
        columns = (strength[island], distinct_strength[island], np.sqrt(variances + level))
        for player, row in zip(island, ELO_PER_LOGIT * np.column_stack(columns), strict=True):
            estimates[player] = Estimate(*row.tolist())
    return estimates
