"""Swiss rounds as lists, and knockouts as drawn brackets."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len

from turnhall.cli.common.output import say
from turnhall.cli.common.views.tables import padded, points_text, print_table, widest, would_wrap
from turnhall.tournaments.plan import DECIDER_NAMES
from turnhall.v1.tournaments_pb2 import Pairing, PairingSide


class _Drawing(NamedTuple):
    """A tree whose lines are equally wide. Its branch leaves at the right end of line `tip`."""

    lines: list[str]
    tip: int


def print_rounds(pairings: Sequence[Pairing], names: Sequence[str]) -> None:
    paired = (pairing for pairing in pairings if pairing.sides[0].entrant >= 0)
    for title, in_round in groupby(paired, key=lambda pairing: pairing.title):
        say(f"\n{title.capitalize()}")
        print_table(_cells(pairing, names) for pairing in in_round)


def _cells(pairing: Pairing, names: Sequence[str]) -> list[str]:
    return ["", _name(pairing.sides[0], names), _score(pairing), _name(pairing.sides[1], names)]


def _score(pairing: Pairing) -> str:
    return ":".join(points_text(side.points) for side in pairing.sides) if pairing.games else "-"


def _name(side: PairingSide, names: Sequence[str]) -> str:
    return names[side.entrant] if side.entrant >= 0 else side.label


def print_bracket(pairings: Sequence[Pairing], names: Sequence[str]) -> None:
    """Each bot stands at the pairing that it plays next, with its points there.

    A drawing that wraps can't be read, so a terminal too narrow for it gets a list.
    """
    trees = [
        (title, [line.rstrip() for line in _Tree(pairings, names, root).lines()])
        for title, root in _roots(pairings)
    ]
    drawing = [line for _, lines in trees for line in lines]
    if would_wrap(drawing):
        _print_listed(pairings, names)
        say(f"\nA terminal of {widest(drawing)} columns gets this as a drawn bracket.")
        return
    for title, lines in trees:
        say(f"\n{title}\n")
        for line in lines:
            say(line)


def _print_listed(pairings: Sequence[Pairing], names: Sequence[str]) -> None:
    known = (p for p in pairings if not p.bye and any(side.entrant >= 0 for side in p.sides))
    for title, in_round in groupby(known, key=lambda pairing: pairing.title):
        say(f"\n{title.capitalize()}")
        print_table(
            [*_cells(p, names), f"{names[p.winner]}{_how(p)}" if p.decided_by else ""]
            for p in in_round
        )


def _roots(pairings: Sequence[Pairing]) -> list[tuple[str, Pairing]]:
    """The last pairing of each tree to draw."""
    last = {pairing.bracket: pairing for pairing in pairings}
    finals = [pairing for pairing in pairings if pairing.bracket == "final"]
    if finals and finals[0].title == "final":
        trees = [("Bracket", finals[0]), ("Match for third", last.get("third"))]
    else:
        trees = [("Winners' bracket", last.get("winners")), ("Losers' bracket", last.get("losers"))]
        is_reset_due = bool(finals) and finals[-1].sides[0].entrant >= 0
        trees += [(p.title.capitalize(), p) for p in (finals if is_reset_due else finals[:1])]
    return [(title, root) for title, root in trees if root and not root.bye]


class _Tree:
    def __init__(self, pairings: Sequence[Pairing], names: Sequence[str], root: Pairing) -> None:
        own = ("winners", "final") if root.title == "final" else (root.bracket,)
        is_alone = root.title.startswith("grand final")
        self._feeders = {p.id: p for p in pairings if p.bracket in own and not is_alone}
        self._names = names
        self._root = root
        self._widths: dict[int, int] = {}
        self._measure(root, 0)

    def lines(self) -> list[str]:
        lines, tip = self._draw(self._root, 0)
        if (winner := self._root.winner) >= 0:
            lines[tip] += f" {self._names[winner]}{_how(self._root)}"
        return lines

    def _feeder(self, side: PairingSide) -> Pairing | None:
        return None if side.from_loser else self._feeders.get(side.source)

    def _played_feeder(self, side: PairingSide) -> Pairing | None:
        """Byes are not drawn: a bot that had one enters at its first real pairing."""
        feeder = self._feeder(side)
        while feeder and feeder.bye:
            present = [each for each in feeder.sides if each.label != "bye"]
            feeder = self._feeder(present[0]) if present else None
        return feeder

    def _label(self, pairing: Pairing, side: PairingSide) -> tuple[str, str]:
        feeder = self._played_feeder(side)
        if feeder:
            name = self._names[side.entrant] + _how(feeder) if side.entrant >= 0 else ""
        else:
            name = _name(side, self._names)
        return name, points_text(side.points) if pairing.games else ""

    def _measure(self, pairing: Pairing, depth: int) -> None:
        for side in pairing.sides:
            width = sum(map(cell_len, self._label(pairing, side))) + 3
            self._widths[depth] = max(self._widths.get(depth, 0), width)
            if feeder := self._played_feeder(side):
                self._measure(feeder, depth + 1)

    def _draw(self, pairing: Pairing, depth: int) -> _Drawing:
        upper, lower = (self._branch(pairing, side, depth) for side in pairing.sides)
        lines = [*upper.lines, " " * cell_len(upper.lines[0]), *lower.lines]
        top, bottom = upper.tip, len(upper.lines) + 1 + lower.tip
        tip = (top + bottom) // 2
        joints = dict.fromkeys(range(top, bottom), " │ ") | {top: "─┐ ", tip: " ├─", bottom: "─┘ "}
        return _Drawing([line + joints.get(row, "   ") for row, line in enumerate(lines)], tip)

    def _branch(self, pairing: Pairing, side: PairingSide, depth: int) -> _Drawing:
        if feeder := self._played_feeder(side):
            lines, tip = self._draw(feeder, depth + 1)
        else:
            indent = sum(width + 3 for column, width in self._widths.items() if column > depth)
            lines, tip = [" " * indent], 0
        (name, points), width = self._label(pairing, side), self._widths[depth]
        label = f" {padded(name, width - len(points) - 2)}{points} " if name else "─" * width
        return _Drawing(
            [line + (label if row == tip else " " * width) for row, line in enumerate(lines)], tip
        )


def _how(pairing: Pairing) -> str:
    return f" ({DECIDER_NAMES[pairing.decided_by]})" if pairing.decided_by else ""
