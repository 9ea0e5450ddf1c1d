"""A comparison of two bots: its sequential test, fed with pairs of games until it decides."""

from collections import Counter
from collections.abc import Sequence

from turnhall.ratings.margins import Margins, judge_margins
from turnhall.ratings.sprt import Judgement, Sprt
from turnhall.tournaments.blocks import Block, ListedBlock, Pairing
from turnhall.tournaments.pairs import GamePair, Judge, PairsInOrder

# Working out the ratio costs more than a quick game, so it waits until the pairs have grown by 1%.
_GROWTH_BETWEEN_LOOKS = 100


class Comparison(Sprt, frozen=True):
    """Is the first entrant stronger than the second?"""

    judge_by: Judge = "wins"


class ComparisonRun:
    """Its figures stay as they were when the test decided, though more games may have ended."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.source = PairsInOrder()
        self.games = [0, 0, 0]
        """Lost, drawn and won."""
        self.pairs = [0] * 5
        self.distinct_pairs = 0
        self.margins = Margins()
        self.forfeits = Counter[str](), Counter[str]()
        self.judgement = comparison.judgement(0.0)
        self.looks: list[tuple[int, float]] = []
        """The number of games and the log-likelihood ratio, each time that it was worked out."""
        self._next_look = 1

    def catch_up(self, most_games: int) -> None:
        source = self.source
        while self.judgement.verdict == "undecided" and source.has_next():
            if pair := source.take():
                self._count(pair)
            is_due = source.taken >= self._next_look
            if is_due:
                self._next_look += 1 + source.taken // _GROWTH_BETWEEN_LOOKS
            if is_due or 2 * source.taken == most_games:
                self.judgement = self._judged()
                self.looks.append((sum(self.games), self.judgement.llr))

    def _count(self, pair: GamePair) -> None:
        first, second = pair
        self.pairs[first.half_points + second.half_points] += 1
        self.distinct_pairs += not (first.is_repeat or second.is_repeat)
        self.margins.add(first.margin, second.margin)
        for game in pair:
            self.games[game.half_points] += 1
            for causes, cause in zip(self.forfeits, game.forfeits, strict=True):
                if cause:
                    causes[cause] += 1

    def _judged(self) -> Judgement:
        if self.comparison.judge_by == "margin":
            return judge_margins(self.comparison, self.pairs, self.margins, self.distinct_pairs)
        return self.comparison.judge(self.pairs, self.distinct_pairs)

    def next_blocks(self, opened: Sequence[Block], most_games: int) -> list[Block]:
        """All its games at once. More come only if `most_games` is raised."""
        first = opened[-1].stop if opened else 0
        count, pairings = most_games - first, (Pairing(0, (0, 1)),)
        groups = () if opened else ((0, 1),)
        block = ListedBlock(
            first=first,
            count=count,
            stage=0,
            games=count,
            groups=groups,
            round=1,
            pairings=pairings,
        )
        return [block] if count > 0 else []
