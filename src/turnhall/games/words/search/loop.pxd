# C types for loop.py. Bounds checks stay on for memoryviews: the DAWG comes from a file.
# The sizes of the C arrays follow LINE_SIZE and MOST_SQUARES.
# A method that returns nothing is `int ... except -1` where it is hot, since with `void` every
# call would ask Python whether an exception was raised.

cimport cython
from libc.stdint cimport int64_t as i64, uint32_t as u32

cdef i64 EMPTY, NO_CROSSING, STALE, STEPS_BETWEEN_POLLS, LINE_SIZE, MOST_SQUARES
cdef i64 STEM_EDGE, STEM_TILE, STEM_LENGTH, STEM_PARENT, STEM_NEXT, STEM_SIZE
cdef u32 ANY_LETTER, LAST_CHILD, ENDS_WORD

@cython.final
cdef class Search:
    cdef const u32[::1] edges
    cdef list upper, lower, coordinates, found
    cdef dict codes
    cdef str board
    cdef frozenset played
    cdef object should_stop
    cdef i64[::1] values, tile_bonus, word_bonus, best_word_bonus
    cdef i64[::1] rack, strides, floors, only_floor
    cdef unsigned char[::1] crossing_letters
    cdef i64[1250] crossing_values
    cdef u32[1250] crossing_masks
    cdef u32[::1] own_bits, stems
    cdef i64[625] cells, cell_values, letter_factors, word_factors
    cdef i64[26] line, cross_values, cross_points, laid_letters, laid_tiles
    cdef u32[26] masks
    cdef i64[32] last_stems
    cdef u32 rack_mask
    cdef i64 blank, rows, columns, limit, fewest_blanks, steps, stems_end, laid
    cdef i64 origin, step, anchor, start, first_crossing
    cdef i64 cross_first, cross_last, cross_step, cross_low, cross_high
    cdef bint per_leave, is_first, down

    @cython.locals(bit=i64, row=i64, column=i64)
    cdef void _search_lines(self)

    @cython.locals(square=i64, shown=Py_UCS4)
    cdef void _load_board(self, str board)

    @cython.locals(letter=i64, down=i64, crossing=i64)
    cdef void _change(self, i64 square, str shown)

    @cython.locals(tile=i64, sets=i64, shared=u32, kinds=list)
    cdef i64 _load_rack(self, str rack)

    cdef inline int _take(self, i64 letter, i64 tile, i64 place) except -1

    @cython.locals(tile=i64)
    cdef inline int _put_back(self) except -1

    @cython.locals(one=u32)
    cdef inline u32 _bit(self, i64 letter) noexcept

    @cython.locals(child=i64)
    cdef inline i64 _follow(self, i64 edge, i64 letter) except -2

    @cython.locals(wanted=u32, child=i64, letter=i64)
    cdef int _list_stems(self, i64 edge, i64 parent) except -1

    @cython.locals(stem=i64)
    cdef int _add_stem(self, i64 edge, i64 letter, i64 tile, i64 parent) except -1

    @cython.locals(length=i64, at=i64, free=i64, crossing=i64, playable=u32)
    cdef void _search_line(self, i64 origin, bint down)

    cdef inline bint _is_anchor(self, i64 at) except -1

    @cython.locals(step=i64, low=i64, high=i64, first=i64, last=i64)
    cdef inline int _find_crossing(self, i64 square) except -1

    @cython.locals(value=i64, edge=i64, other=i64)
    cdef int _cross_check(self, i64 square, i64 crossing) except -1

    @cython.locals(child=i64, letter=i64, edge=i64, other=i64)
    cdef int _fit_letters(self, i64 square, i64 crossing, i64 before) except -1

    @cython.locals(crossing=i64, goes_on=u32)
    cdef inline bint _fits(self, i64 edge, i64 at) except -1

    @cython.locals(mask=u32, bit=i64, stem=i64)
    cdef int _search_anchor(self, i64 anchor, i64 free) except -1

    @cython.locals(edge=i64, at=i64, place=i64, letter=i64)
    cdef int _extend_stem(self, i64 stem) except -1

    @cython.locals(wanted=u32)
    cdef inline i64 _next_letters(self, i64 edge, i64 at) except -1

    @cython.locals(wanted=u32, child=i64, letter=i64)
    cdef int _extend(self, i64 edge, i64 at) except -1

    cdef inline int _lay(self, i64 edge, i64 at, i64 letter, i64 tile) except -1

    @cython.locals(
        main=i64, crossing=i64, laid=i64, blanks=i64, used=i64, factor=i64, words=i64,
        at=i64, square=i64, tile=i64, value=i64, at_most=i64,
    )
    cdef int _score(self, i64 end) except -1

    @cython.locals(
        letters=list, new_words=list, case=list, written=str, word=str, crossing=str,
        laid=i64, at=i64, points=i64, square=i64, is_twin=bint,
    )
    cdef void _offer(self, i64 end, i64 main, i64 used)

    cdef str _spell_crossing(self, i64 at, str letter)

    cdef bint _is_new(self, str word, list new_words)

    @cython.locals(group=i64, best=list)
    cdef void _keep(self, tuple placement)
