"""The hot loop of the move generator: Appel and Jacobson's anchors and cross-checks over a DAWG.

This is plain Python. Where there is a C compiler, hatch_build.py also compiles it, with the types
in loop.pxd, so keep the two in step. What the DAWG's file can index is bounds-checked on both
paths; the lists for squares and lines become plain C arrays, sized for the largest board.

The search takes one row or column at a time. An anchor is an empty square that touches a tile. A
stem is a way to begin a word from the rack alone; they are listed once, and at each anchor those
that can end on it are extended. A finished word is scored as if none of its words had been played
before, which needs no text. Only one that could still make the list is spelled out and scored
exactly (W11).

A crossing is a square with a direction of play. Its cross-check depends on the board alone, so it
is kept from one search to the next until a tile beside it changes.

A mask has the bit `letter % 32` set for each letter of a set. It only ever rules letters out, so
the alphabet may be any size.
"""

from array import array
from bisect import insort
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate

Found = tuple[int, str, int]
"""Minus the points, the notation, and a number for the tiles used: so that the best sorts first."""

EMPTY = -1
NO_CROSSING, STALE = -1, -2
ANY_LETTER = 0xFFFFFFFF
# These two are the bits of an edge's head in dawg.py.
LAST_CHILD = 1
ENDS_WORD = 2
STEPS_BETWEEN_POLLS = 512
# One more than any line has, for an empty square beyond its end that takes no letter.
LINE_SIZE = 26
MAX_SQUARES = 625
# A stem's numbers: its last edge and last tile, its length, the stem that it extends, and the one
# listed before it with the same bit for its last letter. Stem 0 is none.
STEM_EDGE, STEM_TILE, STEM_LENGTH, STEM_PARENT, STEM_NEXT, STEM_SIZE = range(6)


def filled(number: int, size: int) -> list[int]:
    """Cython can copy a list into a C array, but not one that it sees being multiplied."""
    return [number] * size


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
        if max(self.rows, columns) >= LINE_SIZE:
            raise ValueError("the board is too large for the search")
        self.letter_factors = [*letter_factors] + [1] * (MAX_SQUARES - squares)
        self.word_factors = [*word_factors] + [1] * (MAX_SQUARES - squares)
        self.tile_bonus = array("q", tile_bonus)
        self.word_bonus = array("q", word_bonus)
        self.best_word_bonus = array("q", accumulate(word_bonus, max))

        self.cells = filled(EMPTY, MAX_SQUARES)
        self.cell_values = filled(0, MAX_SQUARES)
        self.board = "." * squares
        self.crossing_values = filled(NO_CROSSING, 2 * MAX_SQUARES)
        self.crossing_masks = filled(ANY_LETTER, 2 * MAX_SQUARES)
        self.crossing_letters = bytearray(2 * squares * self.blank)
        self.rack = array("q", [0] * (self.blank + 1))
        self.strides = array("q", [0] * (self.blank + 1))
        self.own_bits = array("I", [0] * (self.blank + 1))
        self.stems = array("I", [0] * STEM_SIZE)
        self.last_stems = filled(0, 32)
        self.only_floor = array("q", [0])

        self.line = filled(EMPTY, LINE_SIZE)
        self.cross_values = filled(0, LINE_SIZE)
        self.cross_points = filled(0, LINE_SIZE)
        self.masks = filled(0, LINE_SIZE)
        self.laid_letters = filled(0, LINE_SIZE)
        self.laid_tiles = filled(0, LINE_SIZE)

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
        self.played = played
        self.limit = limit
        self.per_leave = per_leave
        self.fewest_blanks = fewest_blanks
        self.should_stop = should_stop
        self.steps = 0
        self._load_board(board)
        groups = self._load_rack(rack)
        if not per_leave:
            groups = 1
        self.floors = array("q", bytes(8 * groups)) if per_leave else self.only_floor
        self.floors[0] = 0
        self.found: list[list[Found]] = [[] for _ in range(groups)]
        with suppress(Stop):
            self._search_lines()
        return [placement for group in self.found for placement in group]

    def _search_lines(self) -> None:
        self.stems_end = STEM_SIZE
        for bit in range(32):
            self.last_stems[bit] = 0
        self._list_stems(0, 0)
        for row in range(self.rows):
            self._search_line(row * self.columns, False)
        for column in range(self.columns):
            self._search_line(column, True)

    def _load_board(self, board: str) -> None:
        self.is_first = True
        for square in range(self.rows * self.columns):
            shown = board[square]
            if shown != ".":
                self.is_first = False
            if shown != self.board[square]:
                self._change(square, shown)
        self.board = board

    def _change(self, square: int, shown: str) -> None:
        """Show something else on a square, and forget the cross-checks that saw it."""
        letter = self.cells[square] = EMPTY if shown == "." else self.codes[shown]
        self.cell_values[square] = 0 if shown == "." or shown.islower() else self.values[letter]
        for down in range(2):
            self.down = down
            self._find_crossing(square)
            crossing = down * self.rows * self.columns
            self.crossing_values[crossing + square] = STALE
            if self.cross_first - self.cross_step >= self.cross_low:
                self.crossing_values[crossing + self.cross_first - self.cross_step] = STALE
            if self.cross_last + self.cross_step < self.cross_high:
                self.crossing_values[crossing + self.cross_last + self.cross_step] = STALE

    def _load_rack(self, rack: str) -> int:
        """Return how many different sets of tiles it holds."""
        for tile in range(self.blank + 1):
            self.rack[tile] = self.own_bits[tile] = 0
        self.rack_mask = shared = 0
        self.laid = 0
        sets = 1
        kinds = [self.codes[kind] for kind in dict.fromkeys(rack)]
        for kind in rack:
            tile = self.codes[kind]
            self.rack[tile] += 1
        for tile in kinds:
            self.strides[tile] = sets
            sets *= self.rack[tile] + 1
            if tile != self.blank:
                self.own_bits[tile] = self._bit(tile)
                shared |= self.rack_mask & self._bit(tile)
                self.rack_mask |= self._bit(tile)
        # A bit that two letters share stays set when one of them runs out.
        for tile in kinds:
            self.own_bits[tile] &= ~shared
        return sets

    def _take(self, letter: int, tile: int, place: int) -> None:
        """Lay a tile from the rack, as the word's new tile number `place`."""
        self.laid_letters[place] = letter
        self.laid_tiles[place] = tile
        self.laid += 1
        self.rack[tile] -= 1
        if not self.rack[tile]:
            self.rack_mask &= ~self.own_bits[tile]
        self.steps += 1
        if self.steps == STEPS_BETWEEN_POLLS:
            self.steps = 0
            if self.should_stop is not None and self.should_stop():
                raise Stop

    def _put_back(self) -> None:
        self.laid -= 1
        tile = self.laid_tiles[self.laid]
        self.rack[tile] += 1
        self.rack_mask |= self.own_bits[tile]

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

    def _list_stems(self, edge: int, parent: int) -> None:
        """List every stem that begins with the tiles laid, which spell the path to `edge`."""
        wanted = self.edges[edge + 2] & (ANY_LETTER if self.rack[self.blank] else self.rack_mask)
        child = self.edges[edge + 1]
        while wanted:
            letter = self.edges[child] >> 2
            if self.rack[letter]:
                self._add_stem(child, letter, letter, parent)
            if self.rack[self.blank] and self.values[letter] >= 0:
                self._add_stem(child, letter, self.blank, parent)
            if self.edges[child] & LAST_CHILD:
                break
            child += 3

    def _add_stem(self, edge: int, letter: int, tile: int, parent: int) -> None:
        stem = self.stems_end
        if stem == len(self.stems):
            self.stems = array("I", bytes(self.stems) * 2)
        self.stems_end += STEM_SIZE
        self._take(letter, tile, self.laid)
        self.stems[stem + STEM_EDGE] = edge
        self.stems[stem + STEM_NEXT] = self.last_stems[letter & 31]
        self.last_stems[letter & 31] = stem
        self.stems[stem + STEM_TILE] = tile
        self.stems[stem + STEM_LENGTH] = self.laid
        self.stems[stem + STEM_PARENT] = parent
        self._list_stems(edge, stem)
        self._put_back()

    def _search_line(self, origin: int, down: bool) -> None:
        self.origin = origin
        self.down = down
        self.step = self.columns if down else 1
        length = self.rows if down else self.columns
        self.first_crossing = down * self.rows * self.columns + origin
        playable = ANY_LETTER if self.rack[self.blank] else self.rack_mask
        self.line[length] = EMPTY
        self.masks[length] = 0
        for at in range(length):
            self.line[at] = self.cells[origin + at * self.step]
            if self.line[at] == EMPTY:
                crossing = self.first_crossing + at * self.step
                if self.crossing_values[crossing] == STALE:
                    self._cross_check(origin + at * self.step, crossing)
                self.cross_values[at] = self.crossing_values[crossing]
                self.masks[at] = self.crossing_masks[crossing] & playable
            else:
                self.masks[at] = self._bit(self.line[at])
        free = 0
        for at in range(length):
            if self.line[at] != EMPTY:
                free = 0
            elif self._is_anchor(at):
                if self.masks[at]:
                    self._search_anchor(at, free)
                free = 0
            else:
                free += 1

    def _is_anchor(self, at: int) -> bool:
        if self.is_first:
            return self.origin + at * self.step == self.rows * self.columns // 2
        return (
            self.cross_values[at] != NO_CROSSING
            or (at > 0 and self.line[at - 1] != EMPTY)
            or self.line[at + 1] != EMPTY
        )

    def _find_crossing(self, square: int) -> None:
        """Set where the run across the line of play would begin and end, and where it must."""
        step = 1 if self.down else self.columns
        low = square - square % self.columns if self.down else 0
        high = low + self.columns if self.down else self.rows * self.columns
        first = last = square
        while first - step >= low and self.cells[first - step] != EMPTY:
            first -= step
        while last + step < high and self.cells[last + step] != EMPTY:
            last += step
        self.cross_first, self.cross_last, self.cross_step = first, last, step
        self.cross_low, self.cross_high = low, high

    def _cross_check(self, square: int, crossing: int) -> None:
        """Note what the tiles across this square are worth, and which letters fit."""
        self._find_crossing(square)
        if self.cross_first == self.cross_last:
            self.crossing_values[crossing] = NO_CROSSING
            self.crossing_masks[crossing] = ANY_LETTER
        else:
            value = edge = 0
            other = self.cross_first
            while other <= self.cross_last:
                if other != square:
                    value += self.cell_values[other]
                if other < square and edge >= 0:
                    edge = self._follow(edge, self.cells[other])
                other += self.cross_step
            self.crossing_values[crossing] = value
            self.crossing_masks[crossing] = 0
            if edge >= 0 and self.edges[edge + 2]:
                self._fit_letters(square, crossing, edge)

    def _fit_letters(self, square: int, crossing: int, before: int) -> None:
        """Mark the letters that complete the crossing word."""
        for letter in range(self.blank):
            self.crossing_letters[crossing * self.blank + letter] = 0
        child = self.edges[before + 1]
        while True:
            letter = self.edges[child] >> 2
            edge = child
            other = square + self.cross_step
            while other <= self.cross_last and edge >= 0:
                edge = self._follow(edge, self.cells[other])
                other += self.cross_step
            if edge >= 0 and self.edges[edge] & ENDS_WORD:
                self.crossing_letters[crossing * self.blank + letter] = 1
                self.crossing_masks[crossing] |= self._bit(letter)
            if self.edges[child] & LAST_CHILD:
                break
            child += 3

    def _fits(self, edge: int, at: int) -> bool:
        """Whether the edge's letter suits the square, and a word could end there or go on."""
        goes_on = self.edges[edge + 2] & self.masks[at + 1]
        if not goes_on and (self.line[at + 1] != EMPTY or not self.edges[edge] & ENDS_WORD):
            return False
        if self.cross_values[at] == NO_CROSSING:
            return True
        crossing = self.first_crossing + at * self.step
        return self.crossing_letters[crossing * self.blank + (self.edges[edge] >> 2)] != 0

    def _search_anchor(self, anchor: int, free: int) -> None:
        """`free` empty squares that are no anchors come before it."""
        self.anchor = self.start = anchor
        if free:
            mask = self.masks[anchor]
            bit = 0
            while mask:
                stem = self.last_stems[bit] if mask & 1 else 0
                while stem:
                    if self.stems[stem + STEM_LENGTH] <= free + 1 and self._fits(
                        self.stems[stem + STEM_EDGE], anchor
                    ):
                        self._extend_stem(stem)
                    stem = self.stems[stem + STEM_NEXT]
                mask >>= 1
                bit += 1
        else:
            while self.start > 0 and self.line[self.start - 1] != EMPTY:
                self.start -= 1
            self._extend(0, self.start)

    def _extend_stem(self, stem: int) -> None:
        edge = self.stems[stem + STEM_EDGE]
        at = self.anchor + 1
        # Most stems lead nowhere, which shows before their tiles are taken from the rack.
        while edge >= 0 and self.line[at] != EMPTY:
            edge = self._follow(edge, self.line[at])
            at += 1
        if edge >= 0 and (self.edges[edge] & ENDS_WORD or self._next_letters(edge, at)):
            place = self.stems[stem + STEM_LENGTH]
            self.start = self.anchor + 1 - place
            while place:
                place -= 1
                letter = self.edges[self.stems[stem + STEM_EDGE]] >> 2
                self._take(letter, self.stems[stem + STEM_TILE], place)
                stem = self.stems[stem + STEM_PARENT]
            self._extend(edge, at)
            while self.laid:
                self._put_back()

    def _next_letters(self, edge: int, at: int) -> int:
        """A mask of what the rack could put on this empty square, after the path to `edge`."""
        wanted = self.edges[edge + 2] & self.masks[at]
        return wanted if self.rack[self.blank] else wanted & self.rack_mask

    def _extend(self, edge: int, at: int) -> None:
        """The squares before `at` spell the path to `edge`."""
        while edge >= 0 and self.line[at] != EMPTY:
            edge = self._follow(edge, self.line[at])
            at += 1
        if edge >= 0:
            if at > self.anchor and self.edges[edge] & ENDS_WORD:
                self._score(at)
            wanted = self._next_letters(edge, at)
            child = self.edges[edge + 1]
            while wanted:
                letter = self.edges[child] >> 2
                if wanted & self._bit(letter) and self._fits(child, at):
                    if self.rack[letter]:
                        self._lay(child, at, letter, letter)
                    if self.rack[self.blank] and self.values[letter] >= 0:
                        self._lay(child, at, letter, self.blank)
                if self.edges[child] & LAST_CHILD:
                    break
                child += 3

    def _lay(self, edge: int, at: int, letter: int, tile: int) -> None:
        self._take(letter, tile, self.laid)
        self._extend(edge, at + 1)
        self._put_back()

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
            if self.cross_values[at] != NO_CROSSING:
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
            if self.line[at] == EMPTY and self.cross_values[at] != NO_CROSSING:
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
        self._find_crossing(self.origin + at * self.step)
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
