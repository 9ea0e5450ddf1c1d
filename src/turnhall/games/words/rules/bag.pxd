# C types for bag.py.

cimport cython
from libc.stdint cimport int64_t as i64

cdef list _DIGITS
cdef object _from_bytes

@cython.final
cdef class Bag:
    cdef readonly object tile_set, key
    cdef readonly str tiles, script, drawn
    cdef readonly bint has_two_ends
    cdef object _hashed_key

    @cython.locals(
        tiles=str, taken=str, drawn=str, scripted=i64, first=i64, number=i64, at=i64, after=Bag
    )
    cpdef tuple draw(self, i64 seat, i64 wanted, str returned=*)

    cdef i64 _choose(self, i64 number, i64 count) except -1

    cdef str _row(self, str tiles, i64 first)

    cdef i64 _find(self, str tiles, i64 number) except -1
