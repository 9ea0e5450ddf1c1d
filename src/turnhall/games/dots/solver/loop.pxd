# C types for loop.py. The sizes of the C arrays follow MAX_CHAINS, LOOP and MAX_BOXES.
# What can't fail is `noexcept`, since otherwise every call would ask Python whether it had.

cimport cython
from libc.stdint cimport int32_t as i32, int64_t as i64, uint64_t as u64

cdef i64 EDGE, LOOP, MAX_BOXES, WORDS_PER_BUCKET, NODES_BETWEEN_POLLS, NEVER
cdef i64 INNER_CHAIN_EFFORT, JUNCTION_EFFORT, GIFT_EFFORT
cdef u64 MASK, BARE, EDGE_COLOUR, LOOP_COLOUR
cdef u64[1252] END_COLOURS
cdef u64[626] SIZE_FACTORS
cdef i64[626] SIZE_EFFORTS

cdef u64 mixed(u64 number, u64 factor) noexcept

@cython.final
cdef class Graph:
    cdef i32[90] chains
    cdef u64[64] colours
    cdef i64 count, last_junction, boxes, effort

    @cython.locals(at=i64, chain=i64, near=i64, far=i64, given=i64)
    cdef inline i64 follow(self, Graph before, i64 index) noexcept

    @cython.locals(first=i64, last=i64, at=i64, chain=i64, meets=bint, end=i64, size=i64)
    cdef inline i64 dissolve(self, i64 junction) noexcept

    @cython.locals(near=i64, far=i64, chain=i64, at=i64)
    cdef inline void add(self, i64 one, i64 other, i64 size) noexcept

    @cython.locals(chain=i64, near=i64, far=i64, size=i64)
    cdef inline i64 remove(self, i64 index) noexcept

@cython.final
cdef class Hasher:
    cdef u64[64] colours, sums
    cdef i64[4096] seen
    cdef i64 stamp

    @cython.locals(
        stamp=i64, is_tied=bint, junction=i64, colour=u64, place=i64, key=u64, at=i64, chain=i64,
        ends=u64,
    )
    cdef inline u64 key(self, Graph graph) noexcept

    @cython.locals(junction=i64, ties=i64, key=u64, at=i64, chain=i64, ends=u64)
    cdef u64 refined_key(self, Graph graph) noexcept

    @cython.locals(junction=i64, at=i64, chain=i64, near=i64, far=i64, factor=u64)
    cdef inline void spread(self, Graph graph) noexcept

    @cython.locals(ties=i64, chosen=i64, least=u64, junction=i64, colour=u64, is_tied=bint)
    cdef inline i64 count_ties(self, Graph graph, i64 ties_before) noexcept

@cython.final
cdef class Table:
    cdef u64[::1] words
    cdef u64 buckets
    cdef i64 lower, upper

    cdef inline i64 bucket(self, u64 key) noexcept

    @cython.locals(start=i64, entry=u64, way=i64, raised=i64, lowered=i64)
    cdef inline void read(self, u64 key, i64 boxes) noexcept

    @cython.locals(start=i64, place=i64, way=i64, at=i64)
    cdef inline void write(self, u64 key, i64 boxes, i64 lower, i64 upper, i64 nodes) noexcept

cdef extern from *:
    """
    #ifndef __GNUC__
    #define __builtin_prefetch(address)
    #endif
    """
    void __builtin_prefetch(const void *address) noexcept

cdef inline void prefetch(Table table, i64 word) noexcept:
    __builtin_prefetch(&table.words[word])

@cython.final
cdef class Level:
    cdef Graph graph
    cdef Level below
    cdef i64[90] indices, gifts, prices, boxes_left, efforts
    cdef u64[90] keys
    cdef i64 moves, best

@cython.final
cdef class Search:
    cdef Table table
    cdef Hasher hasher
    cdef Level top
    cdef object should_stop
    cdef readonly i64 nodes
    cdef i64 last_node, next_poll

    cdef int poll(self) except -1

    @cython.locals(boxes=i64, lower=i64, upper=i64, nodes_before=i64, move=i64, value=i64)
    cdef i64 search(self, Level level, u64 key, i64 target) except -9999

    @cython.locals(
        graph=Graph, after=Graph, short_chain=i64, long_chain=i64, loop=i64, index=i64, chain=i64,
        far=i64, size=i64, border_junctions=u64, bit=u64, price=i64, most=i64, move=i64,
        bucket=i64,
    )
    cdef void list_moves(self, Level level, i64 target) noexcept

    @cython.locals(gift=i64, price=i64, least=i64, most=i64, fails=bint)
    cdef inline bint look_up(self, Level level, i64 move, i64 target) noexcept

    @cython.locals(easiest=i64, least=i64, move=i64)
    cdef inline i64 easiest_move(self, Level level) noexcept

    @cython.locals(below=Level, key=u64, price=i64, gift=i64, value=i64, declined=i64)
    cdef inline i64 try_move(self, Level level, i64 move, i64 target) except -9999
