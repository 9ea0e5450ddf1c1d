"""The solver's hot loop: null-window alpha-beta over chains, with a table of bounds.

This is plain Python. Where there is a C compiler, hatch_build.py also compiles it, with the types
in loop.pxd, so keep the two in step.

A position is a graph, as in chains.py: junctions, joined by chains to each other and to the edge.
A move opens one chain. The opponent's captures are part of that move, so their only choice is
whether to decline the last boxes. A value is the mover's margin on the boxes still open, so it
depends on neither the score nor who moves (Barker and Korf, "Solving Dots-And-Boxes", AAAI 2012).

A position's key is a hash of the graph's shape alone. So one entry of the table serves mirror
images, the two lines of a corner, and the same chains bent another way or on another board.
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b

from turnhall.games.dots.solver.budget import OutOfBudget

MAX_CHAINS = 90
# A junction has three ends or more, so their numbers stay between these two.
EDGE, LOOP = 0, 63
MAX_BOXES = 625
WORDS_PER_BUCKET = 8
NODES_BETWEEN_POLLS = 4096
# Python's integers don't wrap round as C's do.
MASK = 0xFFFFFFFFFFFFFFFF
NEVER = 1 << 30


def noise(name: str) -> int:
    """Fixed random bits. Five such numbers add up within 64 bits, and the low three are clear."""
    return int.from_bytes(blake2b(name.encode(), digest_size=7).digest(), "little") << 3


def zeros(size: int) -> list[int]:
    """Cython can copy a list into a C array, but not one that it sees being multiplied."""
    return [0] * size


# A junction's colour is BARE plus a number for each chain that ends there, by its size and by
# whether it leads to the edge. Each adds 1 to the low three bits, which so count the free sides.
BARE, EDGE_COLOUR, LOOP_COLOUR = noise("bare"), noise("edge") + 1, noise("loop") + 1
END_COLOURS = [noise(f"end {index}") + 1 for index in range(2 * MAX_BOXES + 2)]
SIZE_FACTORS = [noise(f"size {size}") + 1 for size in range(MAX_BOXES + 1)]
# What a chain adds to the effort of solving a position. Fitted to node counts on 5x5 dots.
SIZE_EFFORTS = [(10, 10, 18)[size] if size < 3 else 34 - 12 * size for size in range(MAX_BOXES + 1)]
INNER_CHAIN_EFFORT, JUNCTION_EFFORT, GIFT_EFFORT = 8, 8, 40

# Compiled, this name is the C function in loop.pxd, which a `def` here would clash with.
globals()["prefetch"] = lambda table, word: None


def mixed(number: int, factor: int) -> int:
    return (number ^ number >> 31) * factor & MASK


class Graph:
    """A position. Each chain is packed as `size << 16 | far << 8 | near`, with near <= far."""

    def __init__(self) -> None:
        self.chains = zeros(MAX_CHAINS)
        self.colours = zeros(LOOP + 1)
        self.count = self.last_junction = self.boxes = self.effort = 0

    def load(self, chains: Sequence[tuple[int, int, int]]) -> None:
        if len(chains) > MAX_CHAINS:
            raise OutOfBudget
        junctions = sorted({end for chain in chains for end in chain[1:] if end > 0})
        numbers = {end: number for number, end in enumerate([0, *junctions])} | {-1: LOOP}
        self.boxes = sum([chain[0] for chain in chains]) + len(junctions)
        # Compiled, the arrays have no bounds checks.
        if len(junctions) >= LOOP or self.boxes > MAX_BOXES:
            raise ValueError("These are not the chains of a board.")
        self.count = self.effort = 0
        self.last_junction = len(junctions)
        for junction in range(self.last_junction + 1):
            self.colours[junction] = BARE
        for size, near, far in chains:
            self.add(numbers[near], numbers[far], size)
        self.colours[EDGE], self.colours[LOOP] = EDGE_COLOUR, LOOP_COLOUR

    def follow(self, before: "Graph", index: int) -> int:
        """Become `before` with one chain opened and taken. Return the boxes given away."""
        self.count, self.last_junction = before.count, before.last_junction
        self.boxes, self.effort = before.boxes, before.effort
        for at in range(before.count):
            self.chains[at] = before.chains[at]
        for at in range(before.last_junction + 1):
            self.colours[at] = before.colours[at]
        chain = self.remove(index)
        near, far, given = chain & 255, chain >> 8 & 255, chain >> 16
        if far != EDGE and far != LOOP:
            if self.colours[far] & 7 < 3:
                given += self.dissolve(far)
            if near != EDGE and self.colours[near] & 7 == 2:
                self.dissolve(near)
        self.colours[EDGE], self.colours[LOOP] = EDGE_COLOUR, LOOP_COLOUR
        self.boxes -= given
        return given

    def dissolve(self, junction: int) -> int:
        """Remove a junction that has under three sides left. Return the boxes that fall with it."""
        first = last = -1
        for at in range(self.count):
            chain = self.chains[at]
            meets = (chain & 255 == junction) | (chain >> 8 & 255 == junction)
            first = last if meets else first
            last = at if meets else last
        self.effort -= JUNCTION_EFFORT
        chain = self.remove(last)
        end, size = (chain & 255) + (chain >> 8 & 255) - junction, (chain >> 16) + 1
        if first >= 0:
            chain = self.remove(first)
            self.add(end, (chain & 255) + (chain >> 8 & 255) - junction, size + (chain >> 16))
            return 0
        if end == junction:
            self.add(LOOP, LOOP, size)
            return 0
        if end != EDGE and self.colours[end] & 7 == 2:
            self.dissolve(end)
        return size

    def add(self, one: int, other: int, size: int) -> None:
        near, far = min(one, other), max(one, other)
        chain = size << 16 | far << 8 | near
        if far == EDGE and size < 3:
            # Two equal short chains cancel: whoever is given one can give the other back.
            for at in range(self.count):
                if self.chains[at] == chain:
                    self.remove(at)
                    self.boxes -= 2 * size
                    return
        self.chains[self.count] = chain
        self.count += 1
        self.colours[near] += END_COLOURS[2 * size]
        self.colours[far] += END_COLOURS[2 * size + (near == EDGE)]
        self.effort += SIZE_EFFORTS[size] + INNER_CHAIN_EFFORT * ((near != EDGE) & (near != far))

    def remove(self, index: int) -> int:
        chain = self.chains[index]
        near, far, size = chain & 255, chain >> 8 & 255, chain >> 16
        self.count -= 1
        self.chains[index] = self.chains[self.count]
        self.colours[near] -= END_COLOURS[2 * size]
        self.colours[far] -= END_COLOURS[2 * size + (near == EDGE)]
        self.effort -= SIZE_EFFORTS[size] + INNER_CHAIN_EFFORT * ((near != EDGE) & (near != far))
        return chain


class Hasher:
    """Names each junction by a colour that its surroundings fix, and hashes the chains by those.

    With no two colours alike, the chains' ends describe the whole graph, so different shapes
    share a key only by a chance of 64 bits. Equal shapes nearly always share one.
    """

    def __init__(self) -> None:
        self.colours, self.sums = zeros(LOOP + 1), zeros(LOOP + 1)
        self.seen = zeros(4096)
        self.stamp = 0

    def key(self, graph: Graph) -> int:
        self.stamp += 1
        stamp, is_tied = self.stamp, False
        for junction in range(1, graph.last_junction + 1):
            colour = graph.colours[junction]
            place = colour >> 40 & 4095
            is_tied |= (self.seen[place] == stamp) & (colour != BARE)
            self.seen[place] = stamp
        if is_tied:
            return self.refined_key(graph)
        key = 0
        for at in range(graph.count):
            chain = graph.chains[at]
            ends = graph.colours[chain & 255] * graph.colours[chain >> 8 & 255] & MASK
            key += mixed(ends, SIZE_FACTORS[chain >> 16])
        return key & MASK

    def refined_key(self, graph: Graph) -> int:
        """Tell junctions apart by their neighbours' colours; failing that, single one out."""
        for junction in range(graph.last_junction + 1):
            self.colours[junction] = graph.colours[junction]
        self.colours[LOOP] = LOOP_COLOUR
        ties = NEVER
        while ties:
            self.spread(graph)
            ties = self.count_ties(graph, ties)
        key = 0
        for at in range(graph.count):
            chain = graph.chains[at]
            ends = self.colours[chain & 255] * self.colours[chain >> 8 & 255] & MASK
            key += mixed(ends, SIZE_FACTORS[chain >> 16])
        return key & MASK

    def spread(self, graph: Graph) -> None:
        for junction in range(graph.last_junction + 1):
            self.sums[junction] = self.colours[junction]
        self.sums[LOOP] = 0
        for at in range(graph.count):
            chain = graph.chains[at]
            near, far, factor = chain & 255, chain >> 8 & 255, SIZE_FACTORS[chain >> 16]
            self.sums[near] += mixed(self.colours[far], factor)
            self.sums[far] += mixed(self.colours[near], factor)
        for junction in range(1, graph.last_junction + 1):
            self.colours[junction] = mixed(self.sums[junction] & MASK, EDGE_COLOUR) | 1

    def count_ties(self, graph: Graph, ties_before: int) -> int:
        self.stamp += 1
        ties, chosen, least = 0, 0, MASK
        for junction in range(1, graph.last_junction + 1):
            colour = self.colours[junction]
            is_tied = (self.seen[colour >> 52] == self.stamp) & (graph.colours[junction] != BARE)
            self.seen[colour >> 52] = self.stamp
            ties += is_tied
            if is_tied & (colour <= least):
                chosen, least = junction, colour
        if ties < ties_before:
            return ties
        self.colours[chosen] ^= BARE
        return max(1, ties - 1)


class Table:
    """Buckets of four entries. An entry is a key, then the nodes that it cost and its bounds."""

    def __init__(self, words: memoryview) -> None:
        self.words = words
        self.buckets = len(words) // WORDS_PER_BUCKET
        self.lower = self.upper = 0

    def bucket(self, key: int) -> int:
        return ((key >> 32) * self.buckets >> 32) * WORDS_PER_BUCKET

    def read(self, key: int, boxes: int) -> None:
        """Set `lower` and `upper` to what is known of a position's value."""
        start, entry = self.bucket(key), 0
        for way in range(4):
            entry |= self.words[start + 2 * way + 1] * (self.words[start + 2 * way] == key)
        # Each bound is stored as its distance from the widest, so no entry reads as no knowledge.
        raised, lowered = entry & 4095, entry >> 12 & 4095
        self.lower, self.upper = raised - boxes, boxes - lowered

    def write(self, key: int, boxes: int, lower: int, upper: int, nodes: int) -> None:
        """Replaces the entry that was cheapest to work out."""
        start = place = self.bucket(key)
        for way in range(4):
            at = start + 2 * way
            if self.words[at] == key:
                place = at
                nodes += self.words[at + 1] >> 24
                break
            if self.words[at + 1] < self.words[place + 1]:
                place = at
        self.words[place] = key
        self.words[place + 1] = min(nodes, NEVER) << 24 | (boxes - upper) << 12 | boxes + lower


class Level:
    """One depth of the search: a position, and its moves that are still worth trying."""

    def __init__(self, below: "Level | None") -> None:
        self.graph = Graph()
        self.below = self if below is None else below
        self.indices, self.keys = zeros(MAX_CHAINS), zeros(MAX_CHAINS)
        self.gifts, self.prices = zeros(MAX_CHAINS), zeros(MAX_CHAINS)
        self.boxes_left, self.efforts = zeros(MAX_CHAINS), zeros(MAX_CHAINS)
        self.moves = 0
        self.best = 0


class Search:
    """A node is a position that is made and looked up. Not safe to share between threads."""

    def __init__(self, words: memoryview) -> None:
        self.table = Table(words)
        self.hasher = Hasher()
        self.top = Level(None)
        # Each move leaves fewer chains.
        for _ in range(MAX_CHAINS):
            self.top = Level(self.top)
        self.nodes = 0
        self.allow(0, bool)

    def allow(self, nodes: int, should_stop: Callable[[], bool]) -> None:
        """From now on, raise `OutOfBudget` after so many more nodes, or when told to stop."""
        self.last_node = self.nodes + nodes
        self.next_poll = self.nodes
        self.should_stop = should_stop

    def charge(self, nodes: int) -> None:
        """Count work that was done outside the search."""
        if self.nodes >= self.next_poll:
            self.poll()
        self.nodes += nodes

    def known(self, chains: Sequence[tuple[int, int, int]]) -> tuple[int, int]:
        """The least and the most that the value can be, by the table alone."""
        graph = self.top.graph
        graph.load(chains)
        self.table.read(self.hasher.key(graph), graph.boxes)
        return self.table.lower, self.table.upper

    def bound(self, chains: Sequence[tuple[int, int, int]], target: int) -> int:
        """A lower bound of at least `target` on the value, or else an upper bound below it."""
        graph = self.top.graph
        graph.load(chains)
        return self.search(self.top, self.hasher.key(graph), target)

    def poll(self) -> int:
        if self.nodes >= self.last_node or self.should_stop():
            raise OutOfBudget
        self.next_poll = min(self.last_node, self.nodes + NODES_BETWEEN_POLLS)
        return 0

    def search(self, level: Level, key: int, target: int) -> int:
        boxes = level.graph.boxes
        # A margin is as odd or even as the number of boxes.
        target += (target + boxes) & 1
        self.table.read(key, boxes)
        lower, upper = self.table.lower, self.table.upper
        if lower >= target:
            return lower
        if upper < target:
            return upper
        if self.nodes >= self.next_poll:
            self.poll()
        nodes_before = self.nodes
        self.list_moves(level, target)
        while level.best < target:
            move = self.easiest_move(level)
            if move < 0:
                break
            value = self.try_move(level, move, target)
            level.best = max(level.best, value)
        value = level.best - ((level.best + boxes) & 1)
        if value >= target:
            self.table.write(key, boxes, value, upper, self.nodes - nodes_before)
        else:
            self.table.write(key, boxes, lower, value, self.nodes - nodes_before)
        return value

    def list_moves(self, level: Level, target: int) -> None:
        """List the moves that may reach the target, or stop at one that the table says does."""
        graph, after = level.graph, level.below.graph
        level.moves, level.best = 0, -graph.boxes
        short_chain = long_chain = loop = NEVER
        for index in range(graph.count):
            chain = graph.chains[index]
            far, size = chain >> 8 & 255, chain >> 16
            short_chain = min(short_chain, chain if (far == EDGE) & (size < 3) else NEVER)
            long_chain = min(long_chain, chain if (far == EDGE) & (size > 2) else NEVER)
            loop = min(loop, chain if far == LOOP else NEVER)
        border_junctions = 0
        # The newest chains are last, and their moves are likeliest to end the listing early.
        for index in range(graph.count - 1, -1, -1):
            chain = graph.chains[index]
            far, size = chain >> 8 & 255, chain >> 16
            # Of each kind that meets no junction, the shortest is the best to open (Berlekamp).
            if far in (EDGE, LOOP):
                if chain == short_chain:
                    short_chain = NEVER
                elif chain == long_chain:
                    long_chain = NEVER
                elif chain == loop:
                    loop = NEVER
                else:
                    continue
            elif chain == far << 8:
                # The two outer lines of a corner are one move.
                bit = 1
                bit <<= far
                if border_junctions & bit:
                    continue
                border_junctions |= bit
            price = 8 if far == LOOP else 4 if size > 2 else 0
            # Between taking all and keeping control, the opponent is sure of size - price / 2.
            most = (price >> 1) - size if price else graph.boxes - 2 * size
            if most < target:
                level.best = max(level.best, most)
                continue
            move = level.moves
            level.moves += 1
            level.gifts[move] = after.follow(graph, index)
            level.indices[move], level.prices[move] = index, price
            level.keys[move], level.boxes_left[move] = self.hasher.key(after), after.boxes
            level.efforts[move] = after.effort + GIFT_EFFORT * level.gifts[move]
            self.nodes += 1
            # Each move is looked up one step late, when its bucket has arrived.
            bucket = self.table.bucket(level.keys[move])
            prefetch(self.table, bucket)  # type: ignore[name-defined]  # noqa: F821
            if move and self.look_up(level, move - 1, target):
                return
        if level.moves:
            self.look_up(level, level.moves - 1, target)

    def look_up(self, level: Level, move: int, target: int) -> bool:
        """Settle a move by the table, if that can be done. True if it reaches the target."""
        self.table.read(level.keys[move], level.boxes_left[move])
        gift, price = level.gifts[move], level.prices[move]
        least, most = -gift - self.table.upper, -gift - self.table.lower
        if price:
            least = min(least, price - gift + self.table.lower)
            most = min(most, price - gift + self.table.upper, (price >> 1) - gift)
        if least >= target:
            level.best = least
            return True
        fails = most < target
        level.best = max(level.best, most if fails else level.best)
        level.efforts[move] = NEVER if fails else level.efforts[move]
        return False

    def easiest_move(self, level: Level) -> int:
        """Take the move that promises the smallest search off the list. -1 if none is left."""
        easiest, least = -1, NEVER
        for move in range(level.moves):
            if level.efforts[move] < least:
                easiest, least = move, level.efforts[move]
        if easiest >= 0:
            level.efforts[easiest] = NEVER
        return easiest

    def try_move(self, level: Level, move: int, target: int) -> int:
        """As `bound`, for one move. The opponent takes all, or pays the price to keep control."""
        below, key, price = level.below, level.keys[move], level.prices[move]
        gift = below.graph.follow(level.graph, level.indices[move])
        value = -gift - self.search(below, key, 1 - target - gift)
        if price and value >= target:
            declined = price - gift + self.search(below, key, target + gift - price)
            return min(value, declined)
        return value
