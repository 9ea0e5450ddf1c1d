"""Results boiled down to the whole numbers that a rating needs. They add up in any order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations

from msgspec import Struct

FORMAT_VERSION = 1
WALKOVER = "withdrawn"
"""The cause of forfeit that marks a game as no evidence."""


class WinDrawLoss(Struct, array_like=True, gc=False):
    """Games won, drawn and lost."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def played(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    def add(self, wins: int, draws: int, losses: int) -> None:
        self.wins += wins
        self.draws += draws
        self.losses += losses


class Duel(WinDrawLoss, array_like=True, gc=False):
    """The two-seat games between two players, from the side of the lower index."""

    # Finished pairs of games, by the half points scored in them.
    pairs_0: int = 0
    pairs_1: int = 0
    pairs_2: int = 0
    pairs_3: int = 0
    pairs_4: int = 0
    repeats: int = 0
    """Pairs that were move for move the same as an earlier one."""

    @property
    def pairs(self) -> tuple[int, int, int, int, int]:
        return self.pairs_0, self.pairs_1, self.pairs_2, self.pairs_3, self.pairs_4

    def add_game(self, half_points: int) -> None:
        if half_points == 2:
            self.wins += 1
        elif half_points == 0:
            self.losses += 1
        else:
            self.draws += 1

    def add_pair(self, half_points: int) -> None:
        """Note that two games, each added already, shared a deal."""
        if half_points == 2:
            self.pairs_2 += 1
        elif half_points == 4:
            self.pairs_4 += 1
        elif half_points == 0:
            self.pairs_0 += 1
        elif half_points == 3:
            self.pairs_3 += 1
        else:
            self.pairs_1 += 1

    def copy(self, repeats: int, *, mirrored: bool = False) -> "Duel":
        if mirrored:
            return Duel(self.losses, self.draws, self.wins, *self.pairs[::-1], repeats)
        return Duel(self.wins, self.draws, self.losses, *self.pairs, repeats)

    def absorb(self, other: "Duel") -> None:
        self.add(other.wins, other.draws, other.losses)
        self.pairs_0 += other.pairs_0
        self.pairs_1 += other.pairs_1
        self.pairs_2 += other.pairs_2
        self.pairs_3 += other.pairs_3
        self.pairs_4 += other.pairs_4
        self.repeats += other.repeats


class TableScore(Struct, array_like=True):
    """The games between the same three or more players, each list in order of their indexes."""

    wins: list[int]
    """Games in which a player came first alone."""
    draws: list[int]
    """Games in which a player shared first place."""
    above: list[list[int]]
    """`above[i][j]`: games in which i finished above j."""
    sums: list[int]
    """Over finished deals, a player's half points against all the others."""
    products: list[list[int]]
    """Over finished deals, the products of those half points: how results move together."""
    games: int = 0
    deals: int = 0
    repeats: int = 0

    @classmethod
    def empty(cls, seats: int) -> "TableScore":
        def square() -> list[list[int]]:
            return [[0] * seats for _ in range(seats)]

        return TableScore([0] * seats, [0] * seats, square(), [0] * seats, square())

    def add_game(self, ranks: Sequence[int]) -> list[int]:
        """Count a game, and return each player's half points against the others."""
        self.games += 1
        best = min(ranks)
        firsts = self.wins if ranks.count(best) == 1 else self.draws
        half_points = [len(ranks) - 1] * len(ranks)
        for player, rank in enumerate(ranks):
            firsts[player] += rank == best
            for rival, rival_rank in enumerate(ranks):
                if rank < rival_rank:
                    self.above[player][rival] += 1
                    half_points[player] += 1
                    half_points[rival] -= 1
        return half_points

    def add_deal(self, half_points: Sequence[int]) -> None:
        """Note that a game in each rotation, each added already, shared a deal."""
        self.deals += 1
        for player, own in enumerate(half_points):
            self.sums[player] += own
            for rival, theirs in enumerate(half_points):
                self.products[player][rival] += own * theirs

    def absorb(self, other: "TableScore", order: Sequence[int], repeats: int) -> None:
        """Add another table, whose player `order[i]` is this one's player i."""
        self.games += other.games
        self.deals += other.deals
        self.repeats += repeats
        for player, source in enumerate(order):
            self.wins[player] += other.wins[source]
            self.draws[player] += other.draws[source]
            self.sums[player] += other.sums[source]
            for rival, rival_source in enumerate(order):
                self.above[player][rival] += other.above[source][rival_source]
                self.products[player][rival] += other.products[source][rival_source]

    def own(self, player: int) -> tuple[int, int, int]:
        """First places alone, first places shared, and all other finishes."""
        wins, draws = self.wins[player], self.draws[player]
        return wins, draws, self.games - wins - draws

    def between(self, player: int, rival: int) -> tuple[int, int, int]:
        """Finishes above the rival, level and below."""
        above, below = self.above[player][rival], self.above[rival][player]
        return above, self.games - above - below, below


class Evidence(Struct):
    """Who did how well against whom. Each key lists its players in rising order."""

    duels: dict[tuple[int, int], Duel] = {}
    tables: dict[tuple[int, ...], TableScore] = {}
    version: int = FORMAT_VERSION

    def absorb(self, part: "Evidence", common: Mapping[int, int] | Sequence[int]) -> None:
        """Add other evidence, with a mapping from its player indexes to this one's.

        Games that a player turns out to have played against itself say nothing, and are dropped.
        """
        for (first, second), duel in part.duels.items():
            self.add_duel(common[first], common[second], duel, duel.repeats)
        for players, table in part.tables.items():
            self.add_table([common[player] for player in players], table, table.repeats)

    def add_duel(self, first: int, second: int, duel: Duel, repeats: int) -> None:
        if first == second:
            return
        key = (first, second) if first < second else (second, first)
        added = duel.copy(repeats, mirrored=first > second)
        known = self.duels.setdefault(key, added)
        if known is not added:
            known.absorb(added)

    def add_table(self, players: Sequence[int], table: TableScore, repeats: int) -> None:
        key = tuple(sorted(players))
        if key[0] == key[-1]:
            return
        if key not in self.tables:
            self.tables[key] = TableScore.empty(len(key))
        order = sorted(range(len(players)), key=players.__getitem__)
        self.tables[key].absorb(table, order, repeats)

    @property
    def games(self) -> int:
        in_duels = sum(duel.played for duel in self.duels.values())
        return in_duels + sum(table.games for table in self.tables.values())

    def totals(self, players: int) -> list[WinDrawLoss]:
        """Each player's games. At a larger table only first place is a win, or a draw if shared."""
        totals = [WinDrawLoss() for _ in range(players)]
        for (first, second), duel in self.duels.items():
            totals[first].add(duel.wins, duel.draws, duel.losses)
            totals[second].add(duel.losses, duel.draws, duel.wins)
        for seated, table in self.tables.items():
            for position, player in enumerate(seated):
                totals[player].add(*table.own(position))
        return totals

    def all_rivals(self, players: int) -> list[dict[int, WinDrawLoss]]:
        """How often each player finished above, level with and below each rival that it has met."""
        rivals: list[dict[int, WinDrawLoss]] = [{} for _ in range(players)]
        for (first, second), duel in self.duels.items():
            rivals[first][second] = WinDrawLoss(duel.wins, duel.draws, duel.losses)
            rivals[second][first] = WinDrawLoss(duel.losses, duel.draws, duel.wins)
        for seated, table in self.tables.items():
            for own, other in permutations(range(len(seated)), 2):
                if seated[own] != seated[other]:
                    score = rivals[seated[own]].setdefault(seated[other], WinDrawLoss())
                    score.add(*table.between(own, other))
        return [dict(sorted(met.items())) for met in rivals]

    def meetings(self) -> Iterator[tuple[int, int, int]]:
        """Two players and a count of games that they shared. The same two can come up again."""
        for (first, second), duel in self.duels.items():
            yield first, second, duel.played
        for seated, table in self.tables.items():
            for first, second in combinations(seated, 2):
                yield first, second, table.games

    def islands(self) -> list[list[int]]:
        """The sets of players linked by some chain of games, largest first."""
        island_of: dict[int, list[int]] = {}
        for seated in (*self.duels, *self.tables):
            home = island_of.get(seated[0]) or island_of.setdefault(seated[0], [seated[0]])
            for player in seated[1:]:
                other = island_of.get(player) or [player]
                if other is not home:
                    if len(other) > len(home):
                        home, other = other, home
                    home += other
                    island_of[player] = home
                    island_of.update(dict.fromkeys(other, home))
        islands = {id(island): island for island in island_of.values()}
        return sorted(map(sorted, islands.values()), key=lambda island: (-len(island), island))
