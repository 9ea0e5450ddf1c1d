# C types for position.py. A method that state.py calls too is `cpdef`.

cimport cython
from libc.stdint cimport int64_t as i64

@cython.locals(changed=list)
cpdef tuple replaced(tuple items, i64 seat, item)

cdef class Position:
    cdef public object ruleset, blank_owners, bag, pending, outcome
    cdef public str board
    cdef public tuple racks, scores, passes, owed_turns, out
    cdef public dict played_words
    cdef public i64 to_move, scoreless_turns
    cdef public bint is_dealt

    @cython.locals(twin=Position)
    cdef Position _copied(self)

    @cython.locals(after=Position)
    cpdef tuple play(self, seat, move)

    @cython.locals(
        board=str, rack=str, restored=dict, tiles=dict, taken=str, kept=str, move=str, words=tuple
    )
    cdef _place(self, seat, parsed)

    cpdef _ask_next(self, pending)

    cpdef _let_stand(self, i64 seat, tuple words, str kept)

    cpdef _hold(self, i64 seat, str rack)

    cpdef _add_points(self, i64 seat, points)

    cpdef _restart_passes(self)

    cpdef _end_scoreless_turn(self, i64 seat)

    cpdef _end_turn(self, i64 seat)

    @cython.locals(seat=i64)
    cdef bint _have_all_passed(self, i64 times) except -1

    cdef bint _find_next_turn(self, i64 seat, i64 most_scoreless) except -1

    cdef i64 _next_still_in(self, i64 seat) except -1
