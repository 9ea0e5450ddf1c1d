"""The hot loop of the move generator: cross-checks over a DAWG, after Appel and Jacobson.

This is plain Python. Where there is a C compiler, hatch_build.py also compiles it, with the types
in loop.pxd, so keep the two in step. What the DAWG's file can index is bounds-checked on both
paths; the lists for places become plain C arrays, sized for the largest board.

A stem is a way to begin a word from the rack alone. Stems are listed once for the whole board,
since every placement is one of two kinds:

- A stem, which may be empty, then a run of tiles on the board, then whatever extends them.
- A stem that is a whole word, laid beside tiles on the board. The words of one length share a
  bound on their points, so most squares are ruled out for all of them at once.

A letter is spelled with a blank only if the rack has no tile left for it. The other ways to use
the blanks are tried for a finished word that could still make the list. Only then is it scored
exactly (W11).

`left` is a set of the rack's tiles, with a bit for each. A mask is a set of letters, as in
dawg.py: the rarest letters of a large alphabet share its last bit, so there it only rules out.
"""

from array import array
from collections.abc import Callable, Container, Sequence
from heapq import heappush, heapreplace
from itertools import accumulate

Found = tuple[int, str, int]
"""Minus the points, the notation, and the tiles left: so that the best sorts first."""

EMPTY = UNKNOWN = -1
NO_CROSSING, STALE = -1, -2
ANY_LETTER = 0xFFFFFFFF
# These are as in dawg.py.
LAST_CHILD, ENDS_WORD = 1, 2
SHARED, SHARED_BIT = 31, 1 << 31
STEPS_BETWEEN_POLLS = 512
# The longest line has 25 squares, and a gap follows it.
LINE_SIZE = 26
MAX_PLACES = 1301
# A table has an entry for each set of the rack's tiles. The rules allow racks of 10.
MAX_RACK = 20
# A stem's numbers: its last edge, that edge's children, the tiles left, and the stem it extends.
STEM_EDGE, STEM_CHILDREN, STEM_LEFT, STEM_PARENT, STEM_SIZE = range(5)
# A link is a stem and one letter more, which is on the board. Its numbers: the stem, its length,
# the bit of its last letter, the edge of the further letter, and that edge's children.
LINK_STEM, LINK_LENGTH, LINK_LAST, LINK_EDGE, LINK_CHILDREN, LINK_SIZE = range(6)
# A note of a placement has these numbers, and then its word's characters.
NOTE_POINTS, NOTE_LEFT, NOTE_START, NOTE_END, NOTE_SIZE = range(5)
MAX_NOTES = 8192

# Compiled, these names are the C functions in loop.pxd, which a `def` here would clash with.
globals()["bit_count"] = int.bit_count
globals()["from_codes"] = lambda codes, length: "".join(map(chr, codes[:length]))


def count_bits(bits: int) -> int:
    return bit_count(bits)  # type: ignore[name-defined,no-any-return]  # noqa: F821


def text_of(codes: list[int], length: int) -> str:
    return from_codes(codes, length)  # type: ignore[name-defined,no-any-return]  # noqa: F821


def filled(number: int, size: int) -> list[int]:
    """Cython can copy a list into a C array, but not one that it sees being multiplied."""
    return [number] * size


def zeros(size: int) -> "array[int]":
    return array("I", bytes(4 * size))


def grown(numbers: "array[int]", size: int) -> "array[int]":
    return array("I", bytes(numbers) + bytes(4 * size))


def bit_of(letter: int) -> int:
    # Typed as unsigned: a plain 1 << 31 overflows in C.
    one = 1
    return one << (letter if letter < SHARED else SHARED)


class Stop(Exception):
    """Unwinds the search when it has been told to stop, or has found what it was asked for."""


class Grid:
    """A board, with what follows from it alone. That is kept until a tile nearby changes.

    Each square has two places, one in its row and one in its column, which are twins. The places
    of a line are consecutive, and between lines is a gap: an empty place that takes no letter.
    """

    def __init__(
        self,
        edges: memoryview,
        letters: dict[str, int],
        values: dict[str, int],
        columns: int,
        letter_factors: Sequence[int],
        word_factors: Sequence[int],
    ) -> None:
        squares = len(letter_factors)
        rows = squares // columns
        if max(rows, columns) >= LINE_SIZE:
            raise ValueError("the board is too large for the search")
        self.edges = edges
        self.letters_shown = letters
        self.values_shown = values
        self.board = "." * squares
        self.first_down = 1 + rows * (columns + 1)
        self.size = self.first_down + columns * (rows + 1)
        self.places = filled(0, MAX_PLACES)
        self.twins = filled(0, MAX_PLACES)
        self.letters = filled(EMPTY, MAX_PLACES)
        self.shown = filled(0, MAX_PLACES)
        self.values = filled(0, MAX_PLACES)
        self.letter_factors = filled(1, MAX_PLACES)
        self.word_factors = filled(1, MAX_PLACES)
        # What can be on a place, and what the tiles across an empty one are worth.
        self.masks = filled(0, MAX_PLACES)
        self.cross_values = filled(NO_CROSSING, MAX_PLACES)
        self.pair_masks = array("q", [UNKNOWN] * (2 * max(letters.values()) + 2))
        for square in range(squares):
            row, column = divmod(square, columns)
            across = self.places[square] = 1 + row * (columns + 1) + column
            down = self.first_down + column * (rows + 1) + row
            self.twins[across], self.twins[down] = down, across
            self.letter_factors[across] = self.letter_factors[down] = letter_factors[square]
            self.word_factors[across] = self.word_factors[down] = word_factors[square]
            self.masks[across] = self.masks[down] = ANY_LETTER
        self.centre = self.places[squares // 2]
        # Where each run of tiles begins, and the anchors: where a word can lie beside a tile.
        self.runs = filled(0, MAX_PLACES)
        self.anchors = filled(0, MAX_PLACES)
        self.is_surveyed = False

    def load(self, board: str) -> None:
        before = self.board
        if board == before:
            return
        for square in range(len(before)):
            if board[square] != before[square]:
                self._change(self.places[square], board[square])
        self.board = board
        self.is_surveyed = False

    def _change(self, across: int, shown: str) -> None:
        letter = EMPTY if shown == "." else self.letters_shown[shown]
        value = 0 if shown == "." else self.values_shown[shown]
        place = across
        for _ in range(2):
            self.letters[place] = letter
            self.shown[place] = ord(shown)
            self.values[place] = value
            if letter != EMPTY:
                self.masks[place] = bit_of(letter)
            self.cross_values[place] = STALE
            # A gap's twin is place 0, which is never checked.
            self.cross_values[self.twins[self.run_start(place) - 1]] = STALE
            self.cross_values[self.twins[self.run_end(place)]] = STALE
            place = self.twins[place]

    def run_start(self, place: int) -> int:
        """Where the run through a place would begin, with a tile there."""
        while self.letters[place - 1] != EMPTY:
            place -= 1
        return place

    def run_end(self, place: int) -> int:
        """The place after that run."""
        place += 1
        while self.letters[place] != EMPTY:
            place += 1
        return place

    def takes_one_tile(self, mask: int) -> bool:
        """Whether one of these letters is sure to fit alone. That seldom needs the whole board."""
        for place in range(1, self.first_down):
            twin = self.twins[place]
            if twin and self.letters[place] == EMPTY:
                if self.cross_values[place] == STALE:
                    self._cross_check(place)
                if self.cross_values[twin] == STALE:
                    self._cross_check(twin)
                touches = max(self.cross_values[place], self.cross_values[twin]) != NO_CROSSING
                if touches and self.masks[place] & self.masks[twin] & mask & ~SHARED_BIT:
                    return True
        return False

    def survey(self) -> None:
        """Bring every cross-check up to date, and list the runs and the anchors."""
        runs = anchors = 0
        for place in range(1, self.size - 1):
            if self.cross_values[place] == STALE and self.letters[place] == EMPTY:
                self._cross_check(place)
            # With no branches, since a processor can't guess these.
            has_tile = self.letters[place] != EMPTY
            follows_tile = self.letters[place - 1] != EMPTY
            is_clear = not (has_tile | follows_tile | (self.letters[place + 1] != EMPTY))
            self.runs[runs] = self.anchors[anchors] = place
            runs += has_tile > follows_tile
            anchors += is_clear & (self.cross_values[place] >= 0) & (self.masks[place] != 0)
        if not runs:
            self.anchors[0], self.anchors[1] = self.centre, self.twins[self.centre]
            anchors = 2
        self.run_count, self.anchor_count = runs, anchors
        self.is_surveyed = True

    def _cross_check(self, place: int) -> None:
        twin = self.twins[place]
        start, end = self.run_start(twin), self.run_end(twin)
        if end - start == 1:
            self.cross_values[place] = NO_CROSSING
            self.masks[place] = ANY_LETTER
            return
        value = 0
        for other in range(start, end):
            value += self.values[other]
        self.cross_values[place] = value
        if end - start > 2:
            self.masks[place] = self._fitting(start, twin)
            return
        # Most crossings are with one tile, and then only its letter and its side matter.
        pair = 2 * self.letters[start] if start < twin else 2 * self.letters[twin + 1] + 1
        if self.pair_masks[pair] == UNKNOWN:
            self.pair_masks[pair] = self._fitting(start, twin)
        self.masks[place] = self.pair_masks[pair]

    def _fitting(self, start: int, gap: int) -> int:
        """A mask of the letters that make a word of the tiles around an empty place."""
        mask = 0
        before = self.follow_run(0, start)
        if before >= 0 and self.edges[before + 2]:
            child = self.edges[before + 1]
            while True:
                if self.ends_word(self.follow_run(child, gap + 1)):
                    mask |= bit_of(self.edges[child] >> 2)
                if self.edges[child] & LAST_CHILD:
                    break
                child += 3
        return mask

    def fits(self, letter: int, place: int) -> bool:
        """Whether the letter completes the crossing word. A mask can't tell for every letter."""
        twin = self.twins[place]
        edge = self.follow(self.follow_run(0, self.run_start(twin)), letter)
        return self.ends_word(self.follow_run(edge, twin + 1))

    def ends_word(self, edge: int) -> bool:
        return edge >= 0 and self.edges[edge] & ENDS_WORD != 0

    def follow(self, edge: int, letter: int) -> int:
        """The edge's child for this letter, or -1."""
        children, bit = self.edges[edge + 2], bit_of(letter)
        if not children & bit:
            return -1
        child = self.edges[edge + 1] + 3 * count_bits(children & (bit - 1))
        while letter >= SHARED and self.edges[child] >> 2 != letter:
            if self.edges[child] & LAST_CHILD:
                return -1
            child += 3
        return child

    def follow_run(self, edge: int, place: int) -> int:
        """Follow the tiles from a place on, if there are any."""
        while edge >= 0 and self.letters[place] != EMPTY:
            edge = self.follow(edge, self.letters[place])
            place += 1
        return edge


class Search:
    """Scratch space for one ruleset, and one search at a time.

    A letter is its place in `alphabet`, which starts with the DAWG's own. `blanks` has what a
    blank shows for each, and `values` the points of all that a tile or a blank can show.
    `coordinates` names each square for a word across, and then each for a word down. `write`
    makes notation of a word on the board, where they differ.
    """

    def __init__(
        self,
        edges: memoryview,
        alphabet: str,
        blanks: str,
        values: dict[str, int],
        write: Callable[[str], str] | None,
        columns: int,
        coordinates: Sequence[Sequence[str]],
        letter_factors: Sequence[int],
        word_factors: Sequence[int],
        tile_bonus: Sequence[int],
        word_bonus: Sequence[int],
    ) -> None:
        self.edges = edges
        self.write = write
        self.tile_codes = array("I", map(ord, alphabet))
        self.blank_codes = array("I", map(ord, blanks))
        self.values = array("i", [values.get(shown, -1) for shown in alphabet])
        self.letters_shown = {}
        self.tiles_mask = 0
        for letter in range(len(alphabet)):
            if self.values[letter] >= 0:
                self.letters_shown[alphabet[letter]] = self.letters_shown[blanks[letter]] = letter
                self.tiles_mask |= bit_of(letter)
        self.grid = Grid(edges, self.letters_shown, values, columns, letter_factors, word_factors)
        self.coordinates = [""] * self.grid.size
        for square in range(len(letter_factors)):
            place = self.grid.places[square]
            self.coordinates[place] = coordinates[0][square] + " "
            self.coordinates[self.grid.twins[place]] = coordinates[1][square] + " "
        self.tile_bonus = list(tile_bonus)
        self.word_bonus = list(word_bonus)
        self.best_word_bonus = list(accumulate(word_bonus, max))

        self.holders = zeros(len(alphabet))
        self.held_values = zeros(len(alphabet))
        self.playable = zeros(1)
        self.stems = zeros(STEM_SIZE)
        self.links = zeros(LINK_SIZE)
        self.first_links = zeros(len(alphabet))
        self.link_ends = zeros(len(alphabet))
        self.most_room = zeros(len(alphabet))
        self.rooms = filled(0, MAX_PLACES)
        self.words = zeros(1)
        self.stem_ends = filled(0, MAX_RACK + 1)
        self.word_ends = filled(0, MAX_RACK + 1)
        self.word_values = filled(0, MAX_RACK + 1)
        self.word_masks = filled(0, (MAX_RACK + 1) * MAX_RACK)
        self.letter_values = filled(0, (MAX_RACK + 1) * MAX_RACK)
        self.laid = filled(0, MAX_PLACES)
        self.cross_points = filled(0, LINE_SIZE)
        self.notes = filled(0, MAX_NOTES)
        self.text = filled(0, LINE_SIZE)

    def run(
        self,
        board: str,
        rack: str,
        played: Container[str] | None,
        limit: int,
        per_leave: bool,
        fewest_blanks: int,
        should_stop: Callable[[], bool] | None,
    ) -> list[Found]:
        """The best `limit` placements, overall or for each set of tiles left; best first.

        A limit below 0 means all, and 0 means any one. `played` is None where a word may score
        twice.
        """
        self.played = played
        self.limit = limit
        self.per_leave = per_leave
        self.fewest_blanks = fewest_blanks
        self.should_stop = should_stop
        self.steps = self.floor = self.notes_end = 0
        self.grid.load(board)
        self._load_rack(rack)
        if per_leave:
            self.floors = array("q", bytes(8 << self.rack_size))
        self.best_points: dict[int, list[int]] = {}
        self.found: list[Found] = []
        try:  # noqa: SIM105 (`suppress` takes as long as a short search)
            self._search()
        except Stop:
            pass
        self._write_out()
        self.found.sort()
        return self.found

    def can_place(self, board: str, rack: str) -> bool:
        self.grid.load(board)
        self._load_rack(rack)
        if self.grid.takes_one_tile(self.playable[self.whole_rack]):
            return True
        return bool(self.run(board, rack, None, 0, False, 0, None))

    def _search(self) -> None:
        if not self.grid.is_surveyed:
            self.grid.survey()
        # These need no stems, and often end a search for any one placement.
        for index in range(self.grid.run_count):
            self.start = self.grid.runs[index]
            self._extend(0, self.start, self.whole_rack)
        self._list_stems()
        for index in range(self.grid.run_count):
            letter = self.grid.letters[self.grid.runs[index]]
            self.rooms[index] = self._room(self.grid.runs[index] - 1, -1, self.rack_size)
            self.most_room[letter] = max(self.most_room[letter], self.rooms[index])
        for index in range(self.grid.run_count):
            if self.rooms[index]:
                self._search_run(self.grid.runs[index], self.rooms[index])
        self._list_words()
        for index in range(self.grid.anchor_count):
            self._search_anchor(self.grid.anchors[index])

    def _step(self) -> None:
        self.steps += 1
        if self.steps == STEPS_BETWEEN_POLLS:
            self.steps = 0
            if self.should_stop is not None and self.should_stop():
                raise Stop

    def _load_rack(self, rack: str) -> None:
        self.rack_size = len(rack)
        if self.rack_size > MAX_RACK:
            raise ValueError(f"a rack of {len(rack)} tiles is too large for the search")
        self.whole_rack = (1 << self.rack_size) - 1
        if len(self.playable) <= self.whole_rack:
            self.playable = zeros(self.whole_rack + 1)
        for letter in range(len(self.holders)):
            self.holders[letter] = self.held_values[letter] = 0
            self.link_ends[letter] = self.most_room[letter] = 0
        self.blanks = 0
        tile = 1
        for shown in rack:
            if shown == "?":
                self.blanks |= tile
                mask = self.tiles_mask
            else:
                letter = self.letters_shown[shown]
                self.holders[letter] |= tile
                self.held_values[letter] = self.values[letter]
                mask = bit_of(letter)
            for others in range(tile):
                self.playable[tile | others] = self.playable[others] | mask
            tile <<= 1

    def _take(self, letter: int, left: int) -> int:
        """What is left after spelling a letter, or -1 if it can't be."""
        tiles = left & self.holders[letter]
        tiles = tiles if tiles else left & self.blanks
        if letter >= SHARED and (not tiles or self.values[letter] < 0):
            return -1
        return left ^ (tiles & -tiles)

    def _list_stems(self) -> None:
        """Shortest first. Those of each length end at `stem_ends[length]`."""
        self.stems[STEM_CHILDREN] = self.edges[2]
        self.stems[STEM_LEFT] = self.whole_rack
        stem, end = 0, STEM_SIZE
        for length in range(self.rack_size + 1):
            self.stem_ends[length] = end
            while stem < self.stem_ends[length]:
                end = self._add_stems(stem, end)
                stem += STEM_SIZE
        # A link's end is never 0, which stands for a letter whose links are not listed yet.
        self.links_end = LINK_SIZE

    def _add_stems(self, stem: int, end: int) -> int:
        """Add at `end` those that are one letter longer, and return the new end."""
        self._step()
        if end + STEM_SIZE * len(self.holders) > len(self.stems):
            self.stems = grown(self.stems, end + STEM_SIZE * len(self.holders))
        children, left = self.stems[stem + STEM_CHILDREN], self.stems[stem + STEM_LEFT]
        wanted = children & self.playable[left]
        while wanted:
            bit = wanted & -wanted
            wanted ^= bit
            child = self.edges[self.stems[stem + STEM_EDGE] + 1]
            child += 3 * count_bits(children & (bit - 1))
            while True:
                rest = self._take(self.edges[child] >> 2, left)
                if rest >= 0:
                    self.stems[end + STEM_EDGE] = child
                    self.stems[end + STEM_CHILDREN] = self.edges[child + 2]
                    self.stems[end + STEM_LEFT] = rest
                    self.stems[end + STEM_PARENT] = stem
                    end += STEM_SIZE
                if bit != SHARED_BIT or self.edges[child] & LAST_CHILD:
                    break
                child += 3
        return end

    def _list_links(self, letter: int) -> None:
        """Shortest first, as far as there is room before some run that starts with the letter."""
        first = end = self.links_end
        most = end + LINK_SIZE * self.stem_ends[self.rack_size] // STEM_SIZE
        if most > len(self.links):
            self.links = grown(self.links, most)
        bit = bit_of(letter)
        stem = STEM_SIZE
        for length in range(1, self.most_room[letter] + 1):
            while stem < self.stem_ends[length]:
                self.links[end + LINK_STEM] = stem
                self.links[end + LINK_LENGTH] = length
                end += LINK_SIZE * (self.stems[stem + STEM_CHILDREN] & bit != 0)
                stem += STEM_SIZE
        link = first
        while link < end:
            self._step()
            stem = self.links[link + LINK_STEM]
            edge = self.stems[stem + STEM_EDGE]
            # If the bit is that of another letter, the link fits nowhere.
            child = self.grid.follow(edge, letter)
            self.links[link + LINK_LAST] = bit_of(self.edges[edge] >> 2) if child >= 0 else 0
            child = self.links[link + LINK_EDGE] = max(child, 0)
            self.links[link + LINK_CHILDREN] = self.edges[child + 2]
            link += LINK_SIZE
        self.first_links[letter] = first
        self.link_ends[letter] = self.links_end = end

    def _room(self, place: int, step: int, most: int) -> int:
        """How many tiles the rack could lay from a place on, and not touch one in that line."""
        room = 0
        while (
            room < most
            and self.grid.masks[place] & self.playable[self.whole_rack]
            and self.grid.letters[place + step] == EMPTY
        ):
            room += 1
            place += step
        return room

    def _search_run(self, run: int, room: int) -> None:
        """Find the words in which a stem of up to `room` tiles comes before this run."""
        letter = self.grid.letters[run]
        if not self.link_ends[letter]:
            self._list_links(letter)
        before, after = self.grid.masks[run - 1], self.grid.masks[run + 1]
        end = self.grid.run_end(run)
        link = self.first_links[letter]
        while link < self.link_ends[letter] and self.links[link + LINK_LENGTH] <= room:
            fits = self.links[link + LINK_LAST] & before != 0
            if fits & ((end == run + 1) | (self.links[link + LINK_CHILDREN] & after != 0)):
                stem = self.links[link + LINK_STEM]
                left = self.stems[stem + STEM_LEFT]
                edge = self.grid.follow_run(self.links[link + LINK_EDGE], run + 1)
                if edge >= 0 and self._leads_on(edge, end, left) and self._lay_stem(stem, run):
                    self._branch(edge, end, left)
            link += LINK_SIZE

    def _leads_on(self, edge: int, place: int, left: int) -> bool:
        """Whether a word ends before this empty place, or the rack could go on there."""
        goes_on = self.edges[edge + 2] & self.grid.masks[place] & self.playable[left]
        return (goes_on | self.edges[edge] & ENDS_WORD) != 0

    def _lay_stem(self, stem: int, end: int) -> bool:
        """Start the word with a stem that ends before `end`, if its letters fit there."""
        while stem:
            end -= 1
            letter = self.laid[end] = self.edges[self.stems[stem + STEM_EDGE]] >> 2
            if not self.grid.masks[end] & bit_of(letter):
                return False
            stem = self.stems[stem + STEM_PARENT]
        self.start = end
        return True

    def _extend(self, edge: int, place: int, left: int) -> None:
        """The places from `start` until this one spell the path to `edge`."""
        while edge >= 0 and self.grid.letters[place] != EMPTY:
            edge = self.grid.follow(edge, self.grid.letters[place])
            place += 1
        if edge >= 0:
            self._branch(edge, place, left)

    def _branch(self, edge: int, place: int, left: int) -> None:
        """As `_extend`, from an empty place."""
        self._step()
        if self.edges[edge] & ENDS_WORD and left != self.whole_rack:
            self._consider(place)
        children = self.edges[edge + 2]
        wanted = children & self.grid.masks[place] & self.playable[left]
        while wanted:
            bit = wanted & -wanted
            wanted ^= bit
            child = self.edges[edge + 1] + 3 * count_bits(children & (bit - 1))
            while True:
                letter = self.laid[place] = self.edges[child] >> 2
                rest = self._take(letter, left)
                if rest >= 0 and self.grid.letters[place + 1] != EMPTY:
                    self._extend(child, place + 1, rest)
                elif rest >= 0 and self._leads_on(child, place + 1, rest):
                    self._branch(child, place + 1, rest)
                if bit != SHARED_BIT or self.edges[child] & LAST_CHILD:
                    break
                child += 3

    def _list_words(self) -> None:
        """Spell out the stems that are words. Those of each length end at `word_ends[length]`."""
        end = self.longest_word = self.word_ends[0] = 0
        stem = STEM_SIZE
        for length in range(1, self.rack_size + 1):
            # Over the words of this length: the most that one is worth, and for each of their
            # letters, what it can be and the most that it is worth.
            self.word_values[length] = 0
            for at in range(length * MAX_RACK, length * MAX_RACK + length):
                self.word_masks[at] = self.letter_values[at] = 0
            while stem < self.stem_ends[length]:
                if self.edges[self.stems[stem + STEM_EDGE]] & ENDS_WORD:
                    self._add_word(stem, length, end)
                    end += length
                stem += STEM_SIZE
            self.word_ends[length] = end

    def _add_word(self, stem: int, length: int, word: int) -> None:
        self._step()
        if word + length > len(self.words):
            self.words = grown(self.words, word + length)
        self.longest_word = length
        total = 0
        for index in range(length - 1, -1, -1):
            letter = self.words[word + index] = self.edges[self.stems[stem + STEM_EDGE]] >> 2
            at, value = length * MAX_RACK + index, self.held_values[letter]
            self.word_masks[at] |= bit_of(letter)
            self.letter_values[at] = max(self.letter_values[at], value)
            total += value
            stem = self.stems[stem + STEM_PARENT]
        self.word_values[length] = max(self.word_values[length], total)

    def _search_anchor(self, anchor: int) -> None:
        """Find the words of the rack alone in which no anchor comes before this one."""
        mask = self.grid.masks[anchor]
        if not mask & self.playable[self.whole_rack]:
            return
        after = self._room(anchor + 1, 1, self.longest_word - 1)
        room = self._room(anchor - 1, -1, self.longest_word - 1)
        for before in range(room + 1):
            if before and self.grid.cross_values[anchor - before] != NO_CROSSING:
                break
            self.start = anchor - before
            for length in range(before + 1, min(before + 1 + after, self.longest_word) + 1):
                if (
                    self.word_masks[length * MAX_RACK + before] & mask
                    and self._bound(length) >= self.floor
                ):
                    self._try_words(length, before)

    def _bound(self, length: int) -> int:
        """The most that a word of the rack alone could score from `start`; -1 if none fits."""
        main, crossing = self.word_values[length], 0
        factor = words = 1
        for index in range(length):
            place, at = self.start + index, length * MAX_RACK + index
            if not self.word_masks[at] & self.grid.masks[place]:
                return -1
            value = self.letter_values[at] * self.grid.letter_factors[place]
            main += value - self.letter_values[at]
            factor *= self.grid.word_factors[place]
            if self.grid.cross_values[place] != NO_CROSSING:
                crossing += (self.grid.cross_values[place] + value) * self.grid.word_factors[place]
                words += 1
        return main * factor + crossing + self.tile_bonus[length] + self.best_word_bonus[words]

    def _try_words(self, length: int, before: int) -> None:
        self._step()
        start, word = self.start, self.word_ends[length - 1]
        while word < self.word_ends[length]:
            # No letter before the anchor has a crossing.
            index = before
            while index < length and self.grid.masks[start + index] & bit_of(
                self.words[word + index]
            ):
                index += 1
            if index == length:
                for index in range(length):
                    self.laid[start + index] = self.words[word + index]
                self._consider(start + length)
            word += length

    def _consider(self, end: int) -> None:
        """A word lies from `start` until `end`."""
        if self._score(end, 0) >= self.floor:
            self._choose_tiles(self.start, end, self.whole_rack, 0)

    def _score(self, end: int, blanked: int) -> int:
        """The most that the word can score: as if all that it forms were new (W8 to W13).

        `blanked` has a bit for each of its letters that is known to be a new blank.
        """
        main = crossing = laid = 0
        factor = words = 1
        for place in range(self.start, end):
            if self.grid.letters[place] != EMPTY:
                main += self.grid.values[place]
                continue
            laid += 1
            value = 0 if blanked >> (place - self.start) & 1 else self.held_values[self.laid[place]]
            value *= self.grid.letter_factors[place]
            main += value
            factor *= self.grid.word_factors[place]
            if self.grid.cross_values[place] != NO_CROSSING:
                value = (self.grid.cross_values[place] + value) * self.grid.word_factors[place]
                self.cross_points[place - self.start] = value
                crossing += value
                words += 1
        self.main_points = main * factor
        return main * factor + crossing + self.tile_bonus[laid] + self.best_word_bonus[words]

    def _choose_tiles(self, place: int, end: int, left: int, blanked: int) -> None:
        """Try each way to spell the word from this place on, with tiles and blanks."""
        while place < end and self.grid.letters[place] != EMPTY:
            place += 1
        if place == end:
            self._step()
            floor = self._floor(left)
            if count_bits(blanked) >= self.fewest_blanks and self._score(end, blanked) >= floor:
                self._offer(end, left, blanked)
            return
        tiles = left & self.holders[self.laid[place]]
        if tiles:
            self._choose_tiles(place + 1, end, left ^ (tiles & -tiles), blanked)
        tiles = left & self.blanks
        if tiles:
            blanked |= 1 << (place - self.start)
            self._choose_tiles(place + 1, end, left ^ (tiles & -tiles), blanked)

    def _offer(self, end: int, left: int, blanked: int) -> None:
        """Score the word exactly, and keep it if it is among the best."""
        laid = count_bits(self.whole_rack ^ left)
        new_words: list[str] = []
        points = words = 0
        if self._is_new(self.start, end, new_words):
            points, words = self.main_points, 1
        for place in range(self.start, end):
            if self.grid.letters[place] != EMPTY or self.grid.cross_values[place] == NO_CROSSING:
                continue
            letter, twin = self.laid[place], self.grid.twins[place]
            if letter >= SHARED and not self.grid.fits(letter, place):
                return
            cross_points = self.cross_points[place - self.start]
            self.laid[twin] = letter
            is_new = self._is_new(self.grid.run_start(twin), self.grid.run_end(twin), new_words)
            # One tile that makes two words was found across, unless W11 tells them apart.
            if laid == 1 and place >= self.grid.first_down:
                is_twin = words == 1 and not is_new and self.word == new_words[0]
                if not is_twin or self.main_points == cross_points:
                    return
            if is_new:
                points += cross_points
                words += 1
        if words:
            points += self.tile_bonus[laid] + self.word_bonus[words]
        if points >= self._floor(left):
            self._keep(points, end, left, blanked)

    def _is_new(self, start: int, end: int, new_words: list[str]) -> bool:
        """W11, for the word between two places. A new word joins `new_words`."""
        if self.played is None:
            return True
        for place in range(start, end):
            letter = self.grid.letters[place]
            self.text[place - start] = self.tile_codes[
                self.laid[place] if letter == EMPTY else letter
            ]
        self.word = text_of(self.text, end - start)
        if self.word in self.played or self.word in new_words:
            return False
        new_words.append(self.word)
        return True

    def _keep(self, points: int, end: int, left: int, blanked: int) -> None:
        """Note it as numbers, since most are outdone before their notation is needed."""
        note = self.notes_end
        self.notes[note + NOTE_POINTS], self.notes[note + NOTE_LEFT] = points, left
        self.notes[note + NOTE_START], self.notes[note + NOTE_END] = self.start, end
        self.notes_end += NOTE_SIZE
        for place in range(self.start, end):
            if self.grid.letters[place] != EMPTY:
                self.notes[self.notes_end] = self.grid.shown[place]
            elif blanked >> (place - self.start) & 1:
                self.notes[self.notes_end] = self.blank_codes[self.laid[place]]
            else:
                self.notes[self.notes_end] = self.tile_codes[self.laid[place]]
            self.notes_end += 1
        if self.limit == 0:
            raise Stop
        if self.limit > 0:
            self._raise_floor(points, left if self.per_leave else 0)
        if self.notes_end + NOTE_SIZE + LINE_SIZE > MAX_NOTES:
            self._write_out()

    def _raise_floor(self, points: int, group: int) -> None:
        """A group's floor is the least of its best scores, once it has `limit` of them."""
        best = self.best_points.setdefault(group, [])
        if len(best) < self.limit:
            heappush(best, points)
        else:
            heapreplace(best, points)
        if len(best) == self.limit and self.per_leave:
            self.floors[group] = best[0]
        elif len(best) == self.limit:
            self.floor = best[0]

    def _floor(self, left: int) -> int:
        return self.floors[left] if self.per_leave else self.floor

    def _write_out(self) -> None:
        """Turn the notes that are still among the best into notation."""
        note = 0
        while note < self.notes_end:
            points, left = self.notes[note + NOTE_POINTS], self.notes[note + NOTE_LEFT]
            start = self.notes[note + NOTE_START]
            length = self.notes[note + NOTE_END] - start
            if points >= self._floor(left):
                for index in range(length):
                    self.text[index] = self.notes[note + NOTE_SIZE + index]
                word = text_of(self.text, length)
                word = word if self.write is None else self.write(word)
                self.found.append((-points, self.coordinates[start] + word, left))
            note += NOTE_SIZE + length
        self.notes_end = 0
        if 0 < self.limit < len(self.found):
            self.found.sort()
            self.found = self._first_of_each_leave() if self.per_leave else self.found[: self.limit]

    def _first_of_each_leave(self) -> list[Found]:
        counts: dict[int, int] = {}
        first = []
        for placement in self.found:
            count = counts[placement[2]] = counts.get(placement[2], 0) + 1
            if count <= self.limit:
                first.append(placement)
        return first
