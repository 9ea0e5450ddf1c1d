# C types for notation.py.

cimport cython
from libc.stdint cimport int64_t as i64

cdef i64 _MAX_DIGITS

@cython.locals(size=i64, start=i64, row=i64, column=i64, down=bint)
cdef _placement(str text, i64 at, tuple redeem)

cdef i64 _column(str text, i64 at) except -2
