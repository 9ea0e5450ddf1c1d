"""What a placement scores (W8 to W13)."""

from collections.abc import Container

from msgspec import Struct

from turnhall.gamekit import ScoreLine, WordScore
from turnhall.games.words.compiled import use_compiled
from turnhall.games.words.rules.layout import LONGEST_SIDE
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.placement import Laid

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Score(Struct, frozen=True, gc=False):
    """A placement's points, with the words and the lines that add up to them."""

    points: int
    words: tuple[WordScore, ...]
    lines: tuple[ScoreLine, ...]
    formed: tuple[str, ...]
    """The words alone."""


def counted(count: int, noun: str) -> str:
    """`five tiles`, `one word`."""
    number = _NUMBERS[count] if count < len(_NUMBERS) else count
    return f"{number} {noun}{'' if count == 1 else 's'}"


# By count. A full line of tiles forms one word along it, and one across each tile.
_TILES, _WORDS = ([counted(n, noun) for n in range(LONGEST_SIDE + 2)] for noun in ("tile", "word"))


def score(rules: Rules, laid: Laid, seat: int = 0, played: Container[str] = ()) -> Score:
    """Score a placement. `played` holds the words that have stood on the board (W11)."""
    layout, values, alphabet = rules.layout, rules.tiles.values, rules.tiles.alphabet
    letter_factors, word_factors = layout.letter_factors, layout.word_factors
    board, tiles, is_once = laid.board, laid.tiles, rules.repeated_words == "zero"
    formed, new_words, words, lines = [], [], [], []
    total = 0
    for run in laid.runs:
        word = alphabet.upper(board[run]) if alphabet.exceptions else board[run].upper()
        base, points, factor = 0, 0, 1
        square, stop, step = run.start, run.stop, run.step
        while square < stop:
            value = values[board[square]]
            letter_factor = word_factor = 1
            if square in tiles:
                letter_factor, word_factor = letter_factors[square], word_factors[square]
            base += value
            points += value * letter_factor
            factor *= word_factor
            square += step
        is_repeated = is_once and (word in played or word in new_words)
        if is_repeated:
            points, factor, rule = 0, 1, "W11"
        else:
            new_words.append(word)
            points *= factor
            rule = "W8" if points == base else "W9"
        total += points
        formed.append(word)
        words.append(WordScore(word, base, points, factor, is_repeated))
        lines.append(ScoreLine(seat, points, rule, word))
    bonus = rules.tile_bonus.by_count[len(tiles)] if new_words else 0
    if bonus:
        total += bonus
        lines.append(ScoreLine(seat, bonus, "W12", _TILES[len(tiles)]))
    bonus = rules.word_bonus.by_count[len(new_words)]
    if bonus:
        total += bonus
        lines.append(ScoreLine(seat, bonus, "W13", _WORDS[len(new_words)]))
    return Score(total, tuple(words), tuple(lines), tuple(formed))


use_compiled(globals())
