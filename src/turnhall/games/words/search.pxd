# C types for search.py. Bounds checks stay on: the DAWG comes from a file.

cimport cython
from libc.stdint cimport int64_t as i64, uint32_t as u32

cdef i64 EMPTY, LEFT_PART, STEPS_BETWEEN_POLLS
cdef u32 ANY_LETTER, LAST_CHILD, ENDS_WORD

@cython.final
cdef class Search:
    cdef const u32[::1] edges
    cdef list upper, lower, coordinates, found
    cdef dict codes
    cdef str board
    cdef frozenset played
    cdef object should_stop
    cdef long long[::1] values, letter_factors, word_factors
    cdef long long[::1] tile_bonus, word_bonus, best_word_bonus, floors
    cdef long long[::1] cells, cell_values, rack, strides, tiles_on_bit
    cdef long long[::1] line, cross_values, cross_points, laid_letters, laid_tiles
    cdef u32[::1] cross_masks
    cdef unsigned char[::1] cross_letters
    cdef u32 rack_mask
    cdef i64 blank, rows, columns, limit, fewest_blanks, steps, rack_size, laid
    cdef i64 origin, step, length, anchor, start, left_room, cross_first, cross_last, cross_step
    cdef bint per_leave, is_first, down

    @cython.locals(square=i64, shown=Py_UCS4)
    cdef void _load_board(self)

    @cython.locals(tile=i64, sets=i64, copies=i64)
    cdef i64 _load_rack(self, str rack)

    cdef inline void _take(self, i64 tile)

    cdef inline void _put_back(self, i64 tile)

    @cython.locals(one=u32)
    cdef inline u32 _bit(self, i64 letter) noexcept

    @cython.locals(child=i64)
    cdef inline i64 _follow(self, i64 edge, i64 letter) except -2

    @cython.locals(at=i64, free=i64)
    cdef void _search_line(self, i64 origin, bint down)

    cdef inline bint _is_anchor(self, i64 at)

    @cython.locals(square=i64, step=i64, low=i64, high=i64, first=i64, last=i64)
    cdef inline void _find_crossing(self, i64 at)

    @cython.locals(square=i64, value=i64, edge=i64, other=i64, letter=i64, child=i64)
    cdef void _cross_check(self, i64 at)

    @cython.locals(start=i64)
    cdef void _search_anchor(self, i64 anchor, i64 free)

    cdef inline void _grow_left(self, i64 edge)

    cdef inline void _extend(self, i64 edge, i64 at)

    @cython.locals(wanted=u32, is_free=bint, child=i64, head=u32, letter=i64)
    cdef void _try_tiles(self, i64 edge, i64 at)

    cdef inline void _lay(self, i64 edge, i64 at, i64 letter, i64 tile)

    @cython.locals(
        main=i64, crossing=i64, laid=i64, blanks=i64, used=i64, factor=i64, words=i64,
        at=i64, square=i64, tile=i64, value=i64, at_most=i64,
    )
    cdef void _score(self, i64 end)

    @cython.locals(
        letters=list, new_words=list, case=list, written=str, word=str, crossing=str,
        laid=i64, at=i64, points=i64, square=i64, is_twin=bint,
    )
    cdef void _offer(self, i64 end, i64 main, i64 used)

    cdef str _spell_crossing(self, i64 at, str letter)

    cdef bint _is_new(self, str word, list new_words)

    @cython.locals(group=i64, best=list)
    cdef void _keep(self, tuple placement)
