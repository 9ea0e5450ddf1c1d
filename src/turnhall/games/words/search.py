"""The hot loop of the move generator: Appel and Jacobson's anchors and cross-checks over a DAWG.

This is plain Python. Where there is a C compiler, hatch_build.py also compiles it, with the types
in search.pxd, so keep the two in step. Every buffer is bounds-checked on both paths.

The search takes one row or column at a time. An anchor is an empty square that touches a tile. For
each, it builds every left part that fits before it, and extends each through the anchor. A
finished word is scored as if none of its words had been played before, which needs no text. Only
one that could still make the list is spelled out and scored exactly (W11).
"""

from array import array
from bisect import insort
from collections.abc import Callable, Sequence
from itertools import accumulate

Found = tuple[int, str, int]
"""Minus the points, the notation, and a number for the tiles used: so that the best sorts first."""

EMPTY = -1
LEFT_PART = -1
ANY_LETTER = 0xFFFFFFFF
# These two are the bits of an edge's head in dawg.py.
LAST_CHILD = 1
ENDS_WORD = 2
STEPS_BETWEEN_POLLS = 512


class Stop(Exception):
    """Unwinds the search when it has been told to stop, or has found what it was asked for."""


class Search:
    """Scratch space for one ruleset, and one search at a time.

    A letter is its place in `alphabet`, which starts with the DAWG's own; the blank comes next.
    `values` is negative for a letter that is no tile. `coordinates` names each square for a word
    across, and then each for a word down.
    """

    def __init__(
        self,
        edges: memoryview,
        alphabet: str,
        values: Sequence[int],
        columns: int,
        coordinates: Sequence[str],
        letter_factors: Sequence[int],
        word_factors: Sequence[int],
        tile_bonus: Sequence[int],
        word_bonus: Sequence[int],
    ) -> None:
        squares = len(letter_factors)
        self.edges = edges
        self.blank = len(alphabet)
        self.upper = list(alphabet)
        self.lower = [letter.lower() for letter in alphabet]
        self.values = array("q", [*values, 0])
        self.codes = {"?": self.blank}
        for code, letter in enumerate(alphabet):
            if values[code] >= 0:
                self.codes[letter] = self.codes[letter.lower()] = code
        self.columns = columns
        self.rows = squares // columns
        self.coordinates = list(coordinates)
        self.letter_factors = array("q", letter_factors)
        self.word_factors = array("q", word_factors)
        self.tile_bonus = array("q", tile_bonus)
        self.word_bonus = array("q", word_bonus)
        self.best_word_bonus = array("q", accumulate(word_bonus, max))

        self.cells = array("q", [EMPTY] * squares)
        self.cell_values = array("q", [0] * squares)
        self.rack = array("q", [0] * (self.blank + 1))
        self.strides = array("q", [0] * (self.blank + 1))
        self.tiles_on_bit = array("q", [0] * 32)

        side = max(self.rows, columns)
        self.line = array("q", [EMPTY] * side)
        self.cross_values = array("q", [0] * side)
        self.cross_points = array("q", [0] * side)
        self.cross_masks = array("I", [0] * side)
        self.cross_letters = array("B", [0] * (side * self.blank))
        self.laid_letters = array("q", [0] * side)
        self.laid_tiles = array("q", [0] * side)

    def run(
        self,
        board: str,
        rack: str,
        played: frozenset[str] | None,
        limit: int,
        per_leave: bool,
        fewest_blanks: int,
        should_stop: Callable[[], bool] | None,
    ) -> list[Found]:
        """The best `limit` placements, overall or for each set of tiles used; unsorted.

        A limit below 0 means all, and 0 means any one. `played` is None where a word may score
        twice. The number of the tiles used is in mixed radix, a digit for each kind on the rack.
        """
        self.board = board
        self.played = played
        self.limit = limit
        self.per_leave = per_leave
        self.fewest_blanks = fewest_blanks
        self.should_stop = should_stop
        self.steps = 0
        self._load_board()
        groups = self._load_rack(rack)
        if not per_leave:
            groups = 1
        self.floors = array("q", [0] * groups)
        self.found: list[list[Found]] = [[] for _ in range(groups)]
        try:
            for row in range(self.rows):
                self._search_line(row * self.columns, False)
            for column in range(self.columns):
                self._search_line(column, True)
        except Stop:
            pass
        return [placement for group in self.found for placement in group]

    def _load_board(self) -> None:
        self.is_first = True
        for square in range(self.rows * self.columns):
            shown = self.board[square]
            if shown == ".":
                self.cells[square] = EMPTY
            else:
                self.is_first = False
                self.cells[square] = self.codes[shown]
                self.cell_values[square] = 0 if shown.islower() else self.values[self.cells[square]]

    def _load_rack(self, rack: str) -> int:
        """Return how many different sets of tiles it holds."""
        for tile in range(self.blank + 1):
            self.rack[tile] = 0
        for tile in range(32):
            self.tiles_on_bit[tile] = 0
        self.rack_mask = 0
        self.rack_size = len(rack)
        self.laid = 0
        sets = 1
        for kind in dict.fromkeys(rack):
            tile = self.codes[kind]
            self.strides[tile] = sets
            copies = rack.count(kind)
            sets *= copies + 1
            for _ in range(copies):
                self._put_back(tile)
        return sets

    def _take(self, tile: int) -> None:
        self.rack[tile] -= 1
        if tile != self.blank:
            self.tiles_on_bit[tile & 31] -= 1
            if not self.tiles_on_bit[tile & 31]:
                self.rack_mask ^= self._bit(tile)

    def _put_back(self, tile: int) -> None:
        self.rack[tile] += 1
        if tile != self.blank:
            self.tiles_on_bit[tile & 31] += 1
            self.rack_mask |= self._bit(tile)

    def _bit(self, letter: int) -> int:
        # Typed as unsigned: a plain 1 << 31 overflows in C.
        one = 1
        return one << (letter & 31)

    def _follow(self, edge: int, letter: int) -> int:
        """The edge's child for this letter, or -1."""
        if not self.edges[edge + 2] & self._bit(letter):
            return -1
        child = self.edges[edge + 1]
        while self.edges[child] >> 2 != letter:
            if self.edges[child] & LAST_CHILD:
                return -1
            child += 3
        return child

    def _search_line(self, origin: int, down: bool) -> None:
        self.origin = origin
        self.down = down
        self.step = self.columns if down else 1
        self.length = self.rows if down else self.columns
        for at in range(self.length):
            self.line[at] = self.cells[origin + at * self.step]
            if self.line[at] == EMPTY:
                self._cross_check(at)
        free = 0
        for at in range(self.length):
            if self.line[at] != EMPTY:
                free = 0
            elif self._is_anchor(at):
                if self.cross_masks[at]:
                    self._search_anchor(at, free)
                free = 0
            else:
                free += 1

    def _is_anchor(self, at: int) -> bool:
        if self.is_first:
            return self.origin + at * self.step == self.rows * self.columns // 2
        return (
            self.cross_values[at] >= 0
            or (at > 0 and self.line[at - 1] != EMPTY)
            or (at + 1 < self.length and self.line[at + 1] != EMPTY)
        )

    def _find_crossing(self, at: int) -> None:
        """Set where the run across this square of the line would begin and end."""
        square = self.origin + at * self.step
        step = 1 if self.down else self.columns
        low = at * self.columns if self.down else 0
        high = low + self.columns if self.down else self.rows * self.columns
        first = last = square
        while first - step >= low and self.cells[first - step] != EMPTY:
            first -= step
        while last + step < high and self.cells[last + step] != EMPTY:
            last += step
        self.cross_first, self.cross_last, self.cross_step = first, last, step

    def _cross_check(self, at: int) -> None:
        """Note which of the rack's letters make a word across this square, and what it is worth."""
        self._find_crossing(at)
        if self.cross_first == self.cross_last:
            self.cross_values[at] = -1
            self.cross_masks[at] = ANY_LETTER
            return
        square = self.origin + at * self.step
        value = edge = 0
        other = self.cross_first
        while other <= self.cross_last:
            if other != square:
                value += self.cell_values[other]
            if other < square and edge >= 0:
                edge = self._follow(edge, self.cells[other])
            other += self.cross_step
        self.cross_values[at] = value
        self.cross_masks[at] = 0
        if edge < 0 or not self.edges[edge + 2]:
            return
        for letter in range(self.blank):
            self.cross_letters[at * self.blank + letter] = 0
        child = self.edges[edge + 1]
        while True:
            letter = self.edges[child] >> 2
            if self.rack[letter] or self.rack[self.blank]:
                edge = child
                other = square + self.cross_step
                while other <= self.cross_last and edge >= 0:
                    edge = self._follow(edge, self.cells[other])
                    other += self.cross_step
                if edge >= 0 and self.edges[edge] & ENDS_WORD:
                    self.cross_letters[at * self.blank + letter] = 1
                    self.cross_masks[at] |= self._bit(letter)
            if self.edges[child] & LAST_CHILD:
                return
            child += 3

    def _search_anchor(self, anchor: int, free: int) -> None:
        """`free` empty squares that are no anchors come before it."""
        self.anchor = anchor
        start = anchor
        while start > 0 and self.line[start - 1] != EMPTY:
            start -= 1
        if start < anchor:
            self.start = start
            self._extend(0, start)
        else:
            self.left_room = min(free, self.rack_size - 1)
            self._grow_left(0)

    def _grow_left(self, edge: int) -> None:
        """The tiles laid so far are a left part: try it, and each longer one."""
        self.start = self.anchor - self.laid
        self._try_tiles(edge, self.anchor)
        if self.laid < self.left_room:
            self._try_tiles(edge, LEFT_PART)

    def _extend(self, edge: int, at: int) -> None:
        """The squares before `at` spell the path to `edge`."""
        while at < self.length and self.line[at] != EMPTY:
            edge = self._follow(edge, self.line[at])
            if edge < 0:
                return
            at += 1
        if at > self.anchor and self.edges[edge] & ENDS_WORD:
            self._score(at)
        if at < self.length:
            self._try_tiles(edge, at)

    def _try_tiles(self, edge: int, at: int) -> None:
        """Lay each tile that the DAWG and the square allow."""
        wanted = self.edges[edge + 2]
        if not self.rack[self.blank]:
            wanted &= self.rack_mask
        if at != LEFT_PART:
            wanted &= self.cross_masks[at]
        if not wanted:
            return
        is_free = at == LEFT_PART or self.cross_values[at] < 0
        child = self.edges[edge + 1]
        while True:
            head = self.edges[child]
            letter = head >> 2
            if wanted >> (letter & 31) & 1 and (
                is_free or self.cross_letters[at * self.blank + letter]
            ):
                if self.rack[letter]:
                    self._lay(child, at, letter, letter)
                if self.rack[self.blank] and self.values[letter] >= 0:
                    self._lay(child, at, letter, self.blank)
            if head & LAST_CHILD:
                return
            child += 3

    def _lay(self, edge: int, at: int, letter: int, tile: int) -> None:
        self.steps += 1
        if self.steps == STEPS_BETWEEN_POLLS:
            self.steps = 0
            if self.should_stop is not None and self.should_stop():
                raise Stop
        self.laid_letters[self.laid] = letter
        self.laid_tiles[self.laid] = tile
        self.laid += 1
        self._take(tile)
        if at == LEFT_PART:
            self._grow_left(edge)
        else:
            self._extend(edge, at + 1)
        self._put_back(tile)
        self.laid -= 1

    def _score(self, end: int) -> None:
        """Score the word that ends before `end` as if all that it forms were new (W8 to W13)."""
        main = crossing = laid = blanks = used = 0
        factor = words = 1
        for at in range(self.start, end):
            square = self.origin + at * self.step
            if self.line[at] != EMPTY:
                main += self.cell_values[square]
                continue
            tile = self.laid_tiles[laid]
            laid += 1
            blanks += tile == self.blank
            used += self.strides[tile]
            value = self.values[tile] * self.letter_factors[square]
            main += value
            factor *= self.word_factors[square]
            if self.cross_values[at] >= 0:
                self.cross_points[at] = (self.cross_values[at] + value) * self.word_factors[square]
                crossing += self.cross_points[at]
                words += 1
        main *= factor
        at_most = main + crossing + self.tile_bonus[laid] + self.best_word_bonus[words]
        if blanks >= self.fewest_blanks and at_most >= self.floors[used if self.per_leave else 0]:
            self._offer(end, main, used)

    def _offer(self, end: int, main: int, used: int) -> None:
        """Spell the word out, score it exactly, and keep it if it is among the best."""
        letters = []
        new_words: list[str] = []
        laid = 0
        for at in range(self.start, end):
            if self.line[at] != EMPTY:
                letters.append(self.board[self.origin + at * self.step])
            else:
                case = self.lower if self.laid_tiles[laid] == self.blank else self.upper
                letters.append(case[self.laid_letters[laid]])
                laid += 1
        written = "".join(letters)
        word = written.upper()
        points = main if self._is_new(word, new_words) else 0
        for at in range(self.start, end):
            if self.line[at] == EMPTY and self.cross_values[at] >= 0:
                crossing = self._spell_crossing(at, word[at - self.start])
                # One tile that makes two words was found across, unless W11 tells them apart.
                if laid == 1 and self.down:
                    is_twin = crossing == word and self.played is not None and len(new_words) == 1
                    if not is_twin or main == self.cross_points[at]:
                        return
                if self._is_new(crossing, new_words):
                    points += self.cross_points[at]
        if new_words:
            points += self.tile_bonus[laid] + self.word_bonus[len(new_words)]
        square = self.origin + self.start * self.step + self.down * self.rows * self.columns
        self._keep((-points, f"{self.coordinates[square]} {written}", used))

    def _spell_crossing(self, at: int, letter: str) -> str:
        self._find_crossing(at)
        run = self.board[self.cross_first : self.cross_last + 1 : self.cross_step]
        return run.replace(".", letter).upper()

    def _is_new(self, word: str, new_words: list[str]) -> bool:
        """W11. A new word joins `new_words`."""
        if self.played is not None and (word in self.played or word in new_words):
            return False
        new_words.append(word)
        return True

    def _keep(self, placement: Found) -> None:
        group = placement[2] if self.per_leave else 0
        best = self.found[group]
        if self.limit <= 0:
            best.append(placement)
            if self.limit == 0:
                raise Stop
            return
        insort(best, placement)
        if len(best) > self.limit:
            best.pop()
        if len(best) == self.limit:
            self.floors[group] = -best[self.limit - 1][0]
