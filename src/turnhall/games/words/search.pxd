# C types for search.py. Bounds checks stay on: the DAWG comes from a file.
# A method that returns nothing is `int ... except -1` where it is hot, since with `void` every
# call would ask Python whether an exception was raised.

cimport cython
from libc.stdint cimport int64_t as i64, uint32_t as u32

cdef i64 EMPTY, STEPS_BETWEEN_POLLS
cdef i64 STEM_EDGE, STEM_LETTER, STEM_TILE, STEM_LENGTH, STEM_PARENT, STEM_SIZE
cdef u32 ANY_LETTER, LAST_CHILD, ENDS_WORD

@cython.final
cdef class Search:
    cdef const u32[::1] edges
    cdef list upper, lower, coordinates, found
    cdef dict codes
    cdef str board
    cdef frozenset played
    cdef object should_stop
    cdef i64[::1] values, letter_factors, word_factors, tile_bonus, word_bonus, best_word_bonus
    cdef i64[::1] cells, cell_values, rack, strides, floors, laid_letters, laid_tiles
    cdef i64[::1] line, cross_values, cross_points, cross_letters, check_numbers
    cdef u32[::1] masks, own_bits, stems
    cdef u32 rack_mask
    cdef i64 blank, rows, columns, limit, fewest_blanks, steps, checks, stems_end, laid
    cdef i64 origin, step, anchor, start, cross_first, cross_last, cross_step
    cdef bint per_leave, is_first, down

    @cython.locals(square=i64, shown=Py_UCS4)
    cdef void _load_board(self)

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

    @cython.locals(length=i64, at=i64, free=i64)
    cdef void _search_line(self, i64 origin, bint down)

    cdef inline bint _is_anchor(self, i64 at) except -1

    @cython.locals(square=i64, step=i64, low=i64, high=i64, first=i64, last=i64)
    cdef inline int _find_crossing(self, i64 at) except -1

    @cython.locals(square=i64, value=i64, edge=i64, other=i64)
    cdef inline int _cross_check(self, i64 at) except -1

    @cython.locals(has_blank=bint, mask=u32, child=i64, letter=i64, edge=i64, other=i64)
    cdef i64 _fit_letters(self, i64 at, i64 before) except -1

    @cython.locals(letter=i64, mark=i64)
    cdef inline bint _fits(self, i64 edge, i64 at) except -1

    @cython.locals(mask=u32, stem=i64)
    cdef int _search_anchor(self, i64 anchor, i64 free) except -1

    @cython.locals(edge=i64, place=i64)
    cdef int _extend_stem(self, i64 stem) except -1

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
