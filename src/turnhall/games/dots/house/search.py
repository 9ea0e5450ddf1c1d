"""Search over chains. A value is the mover's margin on the boxes that are still open."""

from collections.abc import Callable

from turnhall.games.dots.chains import Chains, boxes_in, open_chain, price_of_control

# Opening a chain costs about this much work, and one more for each chain on the board.
_WORK_TO_OPEN = 25
_WORK_BETWEEN_CLOCK_CHECKS = 2000


class OutOfWork(Exception):
    """The budget is spent."""


class ChainSearch:
    """Counts work rather than time, so that the same position always gets the same answer."""

    def __init__(self, work: int, is_late: Callable[[], bool]) -> None:
        self._work = work
        self._next_check = work - _WORK_BETWEEN_CLOCK_CHECKS
        self._is_late = is_late
        self._bounds: dict[Chains, tuple[int, int]] = {}

    def reaches(self, position: Chains, boxes: int, target: int) -> bool:
        """Whether perfect play gives at least `target`, with `boxes` still open."""
        least, most = self._bounds.get(position) or (-boxes, boxes)
        # A margin is as odd or even as the number of boxes.
        target += (target + boxes) & 1
        if target <= least or target > most:
            return target <= least
        found = self.move_reaching(position, boxes, target) is not None
        self._bounds[position] = (target, most) if found else (least, target - 2)
        return found

    def move_reaching(self, position: Chains, boxes: int, target: int) -> int | None:
        """The index of a chain whose opening gives at least `target`."""
        previous = None
        for index, chain in enumerate(position):
            if chain == previous:
                continue
            previous = chain
            price = price_of_control(chain)
            # Between taking all and keeping control, the opponent is sure of this much.
            if price and chain[0] - price // 2 > -target:
                continue
            given, rest = self._open(position, index)
            left = boxes - given
            if not self.reaches(rest, left, 1 - target - given) and (
                not price or self.reaches(rest, left, target + given - price)
            ):
                return index
        return None

    def best_move(self, position: Chains, winning_target: int) -> int:
        """Look for a win, then for the best margin. Raises `OutOfWork` if it proves nothing."""
        boxes = boxes_in(position)
        target = max(-boxes, min(boxes, winning_target + ((winning_target + boxes) & 1)))
        move = self.move_reaching(position, boxes, target)
        while move is None:
            target -= 2
            move = self.move_reaching(position, boxes, target)
        try:
            while (better := self.move_reaching(position, boxes, target + 2)) is not None:
                move, target = better, target + 2
        except OutOfWork:
            return move
        return move

    def estimate(self, position: Chains, first: int = 0) -> int:
        """The value if, after opening `first`, both always open the cheapest chain."""
        opened = []
        index = first
        while position:
            price = price_of_control(position[index])
            given, position = self._open(position, index)
            opened.append((given, price))
            index = _cheapest(position)
        value = 0
        for given, price in reversed(opened):
            value = -max(given + value, given - price - value) if price else -given - value
        return value

    def likely_move(self, position: Chains) -> int:
        """The chain with the best `estimate`, among as many as the budget covers."""
        values = {}
        try:
            for index, chain in enumerate(position):
                if index == 0 or chain != position[index - 1]:
                    values[index] = self.estimate(position, index)
        except OutOfWork:
            values = values or {_cheapest(position): 0}
        return max(values, key=values.__getitem__)

    def _open(self, position: Chains, index: int) -> tuple[int, Chains]:
        self._work -= _WORK_TO_OPEN + len(position)
        if self._work < self._next_check:
            self._next_check -= _WORK_BETWEEN_CLOCK_CHECKS
            if self._is_late():
                raise OutOfWork
        if self._work < 0:
            raise OutOfWork
        return open_chain(position, index)


def _cheapest(position: Chains) -> int:
    """Short chains go first; then loops, where control costs the opponent most."""
    if not position or position[0][0] <= 2:
        return 0
    costs = [chain[0] - price_of_control(chain) for chain in position]
    return costs.index(min(costs))
