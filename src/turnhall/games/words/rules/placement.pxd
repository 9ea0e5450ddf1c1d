# C types for placement.py. A character of a board is compared with "." itself, not with EMPTY,
# so that no string is made of it.

cimport cython
from libc.stdint cimport int64_t as i64

@cython.locals(
    word=str, row=i64, column=i64, down=bint, rows=i64, columns=i64, last_row=i64, last_column=i64,
    square=i64, gap=i64, tiles=dict, letter=Py_UCS4, there=Py_UCS4,
)
cpdef dict new_tiles(rules, str board, placement)

@cython.locals(written=frozenset)
cdef str _letters(tile_set, str word)

@cython.locals(blanks=dict)
cpdef str rack_tiles(tile_set, dict tiles)

@cython.locals(pieces=list, done=i64, square=i64)
cpdef str with_tiles(str board, dict tiles)

@cython.locals(names=tuple)
cpdef tuple as_marks(rules, dict tiles)

@cython.locals(columns=i64, after=str, runs=list, word=str)
cpdef lay(rules, str board, dict tiles, bint down)

@cython.locals(step=i64, low=i64, high=i64, before=i64, after=i64)
cdef slice _run(str board, i64 columns, i64 square, bint down)
