# C types for loop.py. Bounds checks stay on for memoryviews: the DAWG comes from a file.
# The sizes of the C arrays follow LINE_SIZE, MAX_PLACES, MAX_RACK and MAX_NOTES.
# A method that returns nothing is `int ... except -1` where it is hot, since with `void` every
# call would ask Python whether an exception was raised.

cimport cython
from libc.stdint cimport int32_t as i32, int64_t as i64, uint32_t as u32

cdef extern from *:
    """
    /* Compilers know this, and use the processor's instruction where they may assume one. */
    static inline int bit_count(uint32_t bits) {
        bits -= bits >> 1 & 0x55555555;
        bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
        return ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
    }
    #define from_codes(codes, size) PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, codes, size)
    """
    int bit_count(u32 bits) noexcept
    str from_codes(u32 *codes, Py_ssize_t size)

cdef i64 EMPTY, UNKNOWN, NO_CROSSING, STALE, SHARED
cdef i64 STEPS_BETWEEN_POLLS, LINE_SIZE, MAX_PLACES, MAX_RACK
cdef i64 STEM_EDGE, STEM_CHILDREN, STEM_LEFT, STEM_PARENT, STEM_SIZE
cdef i64 LINK_STEM, LINK_LENGTH, LINK_LAST, LINK_EDGE, LINK_CHILDREN, LINK_SIZE
cdef i64 NOTE_POINTS, NOTE_LEFT, NOTE_START, NOTE_END, NOTE_SIZE, MAX_NOTES
cdef u32 ANY_LETTER, LAST_CHILD, ENDS_WORD, SHARED_BIT

cdef i64 count_bits(u32 bits) noexcept

cdef str text_of(u32 *codes, i64 length)

@cython.locals(one=u32)
cdef u32 bit_of(i64 letter) noexcept

@cython.final
cdef class Grid:
    cdef const u32[::1] edges
    cdef dict letters_shown, values_shown
    cdef str board
    cdef i32[1301] places, twins, letters, values, letter_factors, word_factors, cross_values
    cdef i32[1301] runs, anchors
    cdef u32[1301] shown, masks
    cdef i64[::1] pair_masks
    cdef i64 first_down, size, centre, run_count, anchor_count
    cdef bint is_surveyed

    @cython.locals(before=str, square=i64)
    cdef void load(self, str board)

    @cython.locals(letter=i64, value=i64, place=i64, _=i64)
    cdef int _change(self, i64 across, Py_UCS4 shown) except -1

    cdef inline i64 run_start(self, i64 place) noexcept

    cdef inline i64 run_end(self, i64 place) noexcept

    @cython.locals(place=i64, twin=i64, touches=bint)
    cdef bint takes_one_tile(self, u32 mask) except -1

    @cython.locals(runs=i64, anchors=i64, place=i64, has_tile=int, follows_tile=int, is_clear=int)
    cdef int survey(self) except -1

    @cython.locals(twin=i64, start=i64, end=i64, value=i64, other=i64, pair=i64)
    cdef void _cross_check(self, i64 place)

    @cython.locals(mask=u32, before=i64, child=i64)
    cdef i64 _fitting(self, i64 start, i64 gap) except -1

    @cython.locals(twin=i64, edge=i64)
    cdef bint fits(self, i64 letter, i64 place) except -1

    cdef inline bint ends_word(self, i64 edge) except -1

    @cython.locals(children=u32, bit=u32, child=i64)
    cdef inline i64 follow(self, i64 edge, i64 letter) except -2

    cdef inline i64 follow_run(self, i64 edge, i64 place) except -2

@cython.final
cdef class Search:
    cdef Grid grid
    cdef const u32[::1] edges
    cdef list coordinates, found
    cdef dict letters_shown, best_points
    cdef str word
    cdef object played, write, should_stop
    cdef i32[::1] values
    cdef i64[::1] floors
    cdef u32[::1] tile_codes, blank_codes, holders, held_values, playable
    cdef u32[::1] stems, links, first_links, link_ends, most_room, words
    cdef i32[1301] laid, rooms
    cdef i64[27] tile_bonus, word_bonus, best_word_bonus
    cdef i64[26] cross_points
    cdef u32[26] text
    cdef i64[8192] notes
    cdef i64[21] stem_ends, word_ends, word_values
    cdef u32[420] word_masks
    cdef i64[420] letter_values
    cdef u32 tiles_mask
    cdef i64 limit, fewest_blanks, steps, floor, rack_size, whole_rack, blanks
    cdef i64 links_end, notes_end, longest_word, start, main_points
    cdef bint per_leave

    @cython.locals(index=i64, letter=i64)
    cdef int _search(self) except -1

    cdef inline int _step(self) except -1

    @cython.locals(letter=i64, tile=i64, others=i64, mask=u32, shown=Py_UCS4)
    cdef int _load_rack(self, str rack) except -1

    @cython.locals(tiles=i64)
    cdef inline i64 _take(self, i64 letter, i64 left) except -2

    @cython.locals(stem=i64, end=i64, length=i64)
    cdef int _list_stems(self) except -1

    @cython.locals(children=u32, left=i64, wanted=i64, bit=i64, child=i64, rest=i64)
    cdef inline i64 _add_stems(self, i64 stem, i64 end) except -1

    @cython.locals(
        first=i64, end=i64, most=i64, bit=u32, stem=i64, length=i64, link=i64, edge=i64, child=i64
    )
    cdef int _list_links(self, i64 letter) except -1

    @cython.locals(room=i64)
    cdef inline i64 _room(self, i64 place, i64 step, i64 most) except -1

    @cython.locals(
        letter=i64, before=u32, after=u32, end=i64, link=i64, fits=int, stem=i64, left=i64, edge=i64
    )
    cdef int _search_run(self, i64 run, i64 room) except -1

    @cython.locals(goes_on=u32)
    cdef inline bint _leads_on(self, i64 edge, i64 place, i64 left) except -1

    @cython.locals(letter=i64)
    cdef inline bint _lay_stem(self, i64 stem, i64 end) except -1

    cdef inline int _extend(self, i64 edge, i64 place, i64 left) except -1

    @cython.locals(children=u32, wanted=i64, bit=i64, child=i64, letter=i64, rest=i64)
    cdef int _branch(self, i64 edge, i64 place, i64 left) except -1

    @cython.locals(end=i64, stem=i64, length=i64, at=i64)
    cdef int _list_words(self) except -1

    @cython.locals(total=i64, index=i64, letter=i64, at=i64, value=i64)
    cdef inline int _add_word(self, i64 stem, i64 length, i64 word) except -1

    @cython.locals(mask=u32, after=i64, room=i64, before=i64, length=i64)
    cdef void _search_anchor(self, i64 anchor)

    @cython.locals(
        main=i64, crossing=i64, factor=i64, words=i64, index=i64, place=i64, at=i64, value=i64
    )
    cdef inline i64 _bound(self, i64 length) noexcept

    @cython.locals(start=i64, word=i64, index=i64)
    cdef int _try_words(self, i64 length, i64 before) except -1

    cdef inline int _consider(self, i64 end) except -1

    @cython.locals(main=i64, crossing=i64, laid=i64, factor=i64, words=i64, place=i64, value=i64)
    cdef inline i64 _score(self, i64 end, i64 blanked) except -1

    @cython.locals(floor=i64, tiles=i64)
    cdef void _choose_tiles(self, i64 place, i64 end, i64 left, i64 blanked)

    @cython.locals(
        laid=i64, new_words=list, points=i64, words=i64, place=i64, letter=i64, twin=i64,
        cross_points=i64, is_new=bint, is_twin=bint,
    )
    cdef void _offer(self, i64 end, i64 left, i64 blanked)

    @cython.locals(place=i64, letter=i64)
    cdef bint _is_new(self, i64 start, i64 end, list new_words) except -1

    @cython.locals(note=i64, place=i64)
    cdef int _keep(self, i64 points, i64 end, i64 left, i64 blanked) except -1

    @cython.locals(best=list)
    cdef int _raise_floor(self, points, i64 group) except -1

    cdef inline i64 _floor(self, i64 left) except -1

    @cython.locals(note=i64, points=i64, left=i64, start=i64, length=i64, index=i64, word=str)
    cdef int _write_out(self) except -1

    @cython.locals(counts=dict, first=list, placement=tuple, count=i64)
    cdef list _first_of_each_leave(self)
