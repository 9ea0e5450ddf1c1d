"""What a placement scores (W8 to W13)."""

from collections.abc import Container

from msgspec import Struct

from turnhall.gamekit import ScoreLine, WordScore
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.placement import Laid

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Score(Struct, frozen=True, gc=False):
    """A placement's points, with the words and the lines that add up to them."""

    points: int
    words: tuple[WordScore, ...]
    lines: tuple[ScoreLine, ...]


def counted(count: int, noun: str) -> str:
    """`five tiles`, `one word`."""
    number = _NUMBERS[count] if count < len(_NUMBERS) else count
    return f"{number} {noun}{'' if count == 1 else 's'}"


def score(rules: Rules, laid: Laid, seat: int = 0, played: Container[str] = ()) -> Score:
    """Score a placement. `played` holds the words that have stood on the board (W11)."""
    layout, values = rules.layout, rules.tiles.values
    words, lines = [], []
    new_words = []
    total = 0
    for run in laid.runs:
        written = laid.board[run]
        word = written.upper()
        base = points = rules.tiles.worth(written)
        factor = 1
        is_repeated = rules.repeated_words == "zero" and (word in played or word in new_words)
        if is_repeated:
            points, rule = 0, "W11"
        else:
            new_words.append(word)
            for square in range(run.start, run.stop, run.step):
                if square in laid.tiles:
                    points += values[laid.tiles[square]] * (layout.letter_factors[square] - 1)
                    factor *= layout.word_factors[square]
            points *= factor
            rule = "W8" if points == base else "W9"
        total += points
        words.append(WordScore(word, base, points, factor, is_repeated))
        lines.append(ScoreLine(seat, points, rule, word))
    if new_words and (bonus := rules.tile_bonus.by_count[len(laid.tiles)]):
        total += bonus
        lines.append(ScoreLine(seat, bonus, "W12", counted(len(laid.tiles), "tile")))
    if bonus := rules.word_bonus.by_count[len(new_words)]:
        total += bonus
        lines.append(ScoreLine(seat, bonus, "W13", counted(len(new_words), "word")))
    return Score(total, tuple(words), tuple(lines))
