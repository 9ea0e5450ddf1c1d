"""Tunes a bot's parameters by SPSA, with the gains that fishtest and OpenBench use.

In pair k of N, the first entrant plays with theta + c * delta and the second with theta - c *
delta, where each parameter's delta is 1 or -1 at random. Theta then gains (a / c) * (wins - losses)
* delta.

Pairs come in batches that share a theta, which ignores the results of the batch just before. So
workers always have a batch in hand, and a seed gives the same run however many there are.
"""

import hashlib
from collections.abc import Sequence
from math import floor, log10, pi, sqrt
from typing import NamedTuple

from msgspec import Struct

from turnhall.bots.params import Declared, Param, Values
from turnhall.errors import OptionError, suggestion
from turnhall.files.document import shown
from turnhall.matches.deals import derive
from turnhall.ratings.margins import Margins
from turnhall.tournaments.blocks import Block, TuningBlock
from turnhall.tournaments.pairs import GamePair, Judge, PairsInOrder

_ALPHA, _GAMMA, _STABILITY = 0.602, 0.101, 0.1
# c_end. Wider than fishtest's twentieth, since a bot here has fewer games and further to go.
_STEP_OF_RANGE = 1 / 6
# r_end is this over the number of pairs, so that a short run can travel as far as a long one.
_TOTAL_RATE = 100
_MAX_RATE = 0.25
# A batch moves theta by at most this many c. Where one side always wins, it would overshoot.
_MAX_MOVE = 1 / 3
_BATCHES = 200
_BATCH_PAIRS = 2, 100
_MAX_MARGIN_DEVIATIONS = 3

Theta = tuple[float, ...]


class Tuning(Struct, frozen=True):
    params: tuple[str, ...] = ()
    """Empty in a request: all that have a range."""
    judge_by: Judge = "margin"


def tunable(declared: Declared, only: Sequence[str], bot: str) -> tuple[str, ...]:
    ranged = [name for name, param in declared.items() if param.is_tunable]
    example = "as in depth = { default = 3, min = 1, max = 9 } under [params] in its bot.toml"
    for name in only:
        if name not in declared:
            hint = suggestion(name[:60], declared)
            raise OptionError("tuning", f"{bot} has no parameter {shown(name)}.{hint}")
        if name not in ranged:
            raise OptionError("tuning", f"{name} has no range to tune in. Give it one, {example}.")
    if not ranged:
        raise OptionError("tuning", f"{bot} has nothing to tune. Give a number a range, {example}.")
    return tuple(name for name in ranged if name in only or not only)


class _Axis(NamedTuple):
    name: str
    least: float
    most: float
    final_step: float
    is_whole: bool

    @classmethod
    def of(cls, name: str, param: Param) -> "_Axis":
        assert param.min is not None and param.max is not None
        is_whole = isinstance(param.default, int)
        step = param.step or max(_STEP_OF_RANGE * (param.max - param.min), 0.5 * is_whole)
        return cls(name, param.min, param.max, step, is_whole)

    def clipped(self, value: float) -> float:
        return min(max(value, self.least), self.most)

    def rounded(self, value: float) -> float:
        """A value that isn't whole keeps about four digits of its range."""
        if self.is_whole:
            return int(self.clipped(round(value)))
        digits = 3 - floor(log10(self.most - self.least))
        return float(self.clipped(round(value, digits)))


class Spsa:
    """All that follows from a tuning's settings, before any result."""

    def __init__(
        self, tuning: Tuning, declared: Declared, given: Values, seed: str, games: int
    ) -> None:
        self.judge_by = tuning.judge_by
        self.axes = [_Axis.of(name, declared[name]) for name in tuning.params]
        self.start = tuple(float(given.get(name, declared[name].default)) for name in tuning.params)
        self.pairs = games // 2
        self.batch_pairs = min(max(self.pairs // _BATCHES, _BATCH_PAIRS[0]), _BATCH_PAIRS[1])
        self._key = derive(seed, "tuning")

    def values(self, theta: Theta, pair: int, entrant: int) -> Values:
        """What an entrant plays a pair with. Pairs count from 0."""
        widening, values = self.widening(pair) * (-1 if entrant else 1), Values()
        for axis, centre, (delta, chance) in zip(self.axes, theta, self.draws(pair), strict=True):
            value = axis.clipped(centre + widening * axis.final_step * delta)
            values[axis.name] = floor(value + chance) if axis.is_whole else axis.rounded(value)
        return values

    def draws(self, pair: int) -> list[tuple[int, float]]:
        """Each parameter's delta, and the fraction by which a whole number is rounded at random."""
        stream = hashlib.shake_128(b"%b%d" % (self._key, pair)).digest(2 * len(self.axes))
        signs, fractions = stream[::2], stream[1::2]
        return [(1 - 2 * (s & 1), f / 256) for s, f in zip(signs, fractions, strict=True)]

    def widening(self, pair: int) -> float:
        """c over c_end."""
        return float((self.pairs / (pair + 1)) ** _GAMMA)

    def gain(self, pair: int) -> float:
        """a / c, over c_end."""
        rate, stability = min(_TOTAL_RATE / self.pairs, _MAX_RATE), _STABILITY * self.pairs
        decay = ((stability + self.pairs) / (stability + pair + 1)) ** _ALPHA
        return float(rate * decay / self.widening(pair))


class TuningRun:
    def __init__(self, spsa: Spsa) -> None:
        self.spsa = spsa
        self.source = PairsInOrder()
        self.path: list[Theta] = [spsa.start]
        """Theta at the start, and after each batch."""
        self._margins = Margins()
        self._pull = [0.0] * len(spsa.axes)

    def catch_up(self, most_games: int) -> None:
        source, spsa = self.source, self.spsa
        while source.has_next():
            number = source.taken
            if pair := source.take():
                step = spsa.gain(number) * self._lead(pair)
                for index, (delta, _) in enumerate(spsa.draws(number)):
                    self._pull[index] += step * delta
            if source.taken % spsa.batch_pairs == 0 or 2 * source.taken == most_games:
                self._move(_MAX_MOVE * spsa.widening(number))

    def _lead(self, pair: GamePair) -> float:
        """Wins less losses; or margins, scaled to be worth as much on average."""
        if self.spsa.judge_by == "wins":
            return sum(game.half_points - 1 for game in pair)
        self._margins.add(*(game.margin for game in pair))
        deviation, most = self._margins.game_deviation, _MAX_MARGIN_DEVIATIONS
        return sqrt(2 / pi) * sum(min(max(game.margin / deviation, -most), most) for game in pair)

    def _move(self, most: float) -> None:
        moved = (
            axis.clipped(centre + axis.final_step * min(max(pull, -most), most))
            for axis, centre, pull in zip(self.spsa.axes, self.path[-1], self._pull, strict=True)
        )
        self.path.append(tuple(moved))
        self._pull = [0.0] * len(self._pull)

    def tuned(self) -> Values:
        """The mean over the last third of the path, which is steadier than its end."""
        tail = self.path[-max(1, len(self.path) // 3) :]
        return {
            axis.name: axis.rounded(sum(values) / len(tail))
            for axis, values in zip(self.spsa.axes, zip(*tail, strict=True), strict=True)
        }

    def next_blocks(self, opened: Sequence[Block], most_games: int) -> list[Block]:
        size, blocks = 2 * self.spsa.batch_pairs, list[Block]()
        for index in range(len(opened), len(self.path) + 1):
            if (count := min(size, most_games - index * size)) > 0:
                blocks.append(
                    TuningBlock(
                        first=index * size,
                        count=count,
                        stage=0,
                        games=count,
                        groups=() if index else ((0, 1),),
                        theta=self.path[max(0, index - 1)],
                    )
                )
        return blocks
