# C types for scoring.py. The options' checks keep a word's points far below 64 bits.

cimport cython
from libc.stdint cimport int64_t as i64

@cython.locals(
    board=str, tiles=dict, values=dict, letter_factors=tuple, word_factors=tuple, formed=list,
    words=list, lines=list, new_words=list, run=slice, word=str, is_once=bint, is_repeated=bint,
    square=i64, stop=i64, step=i64, value=i64, letter_factor=i64, word_factor=i64, base=i64,
    points=i64, factor=i64, total=i64, bonus=i64,
)
cpdef score(rules, laid, seat=*, played=*)
