"""The words in a list's lines, as dictionaries, frequency tables and web pages write them."""

import re
from collections.abc import Callable, Iterable, Sequence
from heapq import nsmallest
from itertools import takewhile

from turnhall.games.words.rules.alphabet import APOSTROPHE
from turnhall.games.words.rules.layout import LONGEST_SIDE
from turnhall.games.words.rules.letters import quoted
from turnhall.games.words.rules.tiles import TileSet

# A word, perhaps in quotes or with Zyzzyva's mark of its source, then perhaps a definition.
_ENTRY = re.compile(r'"?([^\W\d_]+)[#$+*]?"?((?:[\s,;:=(\[|/—–].*)?)')
_MORE_WORDS = re.compile(r'(?:[ ,;]+"?[^\W\d_]+"?)+[,;]?')
# Ranks and counts, or a bullet.
_LEAD = re.compile(r'(?:"?[0-9][0-9.,]*+[.)%]?"?[\s,;:|]*+)++|[-*•]\s++')
_CELL_BREAK = re.compile(r"[\s,;|]+")
_HAS_NUMBER = re.compile(r"[0-9]")
_SAMPLED_LINES = 1000
_MAX_HEADER_LINES = 3

# Stress marks that are characters of their own, soft hyphens, and spaces of no width.
_UNSEEN = dict.fromkeys(map(ord, "\u0300\u0301\u00ad\u200b\u200e\u200f\u2060"))
_CYRILLIC = re.compile("[А-я]")
# Unicode has no stressed Cyrillic vowels but these two, so web pages borrow Latin ones.
_STRESSED = dict(zip("ѐѝЀЍáéóýÁÉÓÝ", "еиЕИаеоуАЕОУ", strict=True))
_TYPED_STRESS = re.compile("(?i)(?<=[аеёиоуыэюяєії])['’`´]|[+`](?=[аеёиоуыэюяєії])")
_MAYBE_STRESSED = re.compile(f"[{''.join(_STRESSED)}]")


def examples(words: Iterable[str]) -> str:
    """A few that look like ordinary words, and not the "0" and "AA" that a list starts with."""
    few = nsmallest(3, words, lambda word: (not word[:2].isalpha(), abs(len(word) - 6), word))
    return ", ".join(map(quoted, few))


def read_lines(
    lines: Sequence[str], tiles: TileSet, keep_names: bool | None
) -> tuple[set[str], list[str]]:
    """The words in upper case, and what to say of the lines that may not give what was meant."""
    upper, unstressed = tiles.alphabet.upper, _unstresser(tiles)
    sample = [line.strip() for line in lines[:_SAMPLED_LINES] if line.strip()]
    has_leads = sum(bool(_LEAD.match(line)) for line in sample) > len(sample) / 2
    header = _header(sample)
    words, capitalized = set[str](), dict[str, str]()
    left_out, cut_short = _Lines(), _Lines()
    for number, line in enumerate(lines, 1):
        if not (written := line.strip()) or written in header:
            continue
        word = upper(written)
        if not word.isalpha() or _MAYBE_STRESSED.search(written):
            if has_leads and (lead := _LEAD.match(written)):
                written = written[lead.end() :]
            written = unstressed(written)
            word = upper(written)
            if entry := _ENTRY.fullmatch(word):
                word = entry[1]
                if _MORE_WORDS.fullmatch(entry[2]) and not _is_defined(written):
                    cut_short.add(number, line)
        if not (word.isalpha() and 2 <= len(word) <= LONGEST_SIDE):
            left_out.add(number, line)
        elif written.lstrip('"')[0].isupper():
            capitalized[word] = written.lstrip('"')[: len(word)]
        else:
            words.add(word)
    remarks = []
    if left_out.count:
        many = left_out.count > 1
        lead_in = f"left out {left_out.count:,} lines" if many else "left out 1 line"
        remarks.append(
            f"{lead_in} with no word of 2 to {LONGEST_SIDE} letters (the first is"
            f" {left_out.first})."
        )
    if left_out.with_apostrophe and APOSTROPHE not in tiles.letters:
        remarks[0] += ' To play words with an apostrophe, add a tile such as \'10x1 to "tiles".'
    if header:
        remarks.append(f"took {quoted(header[0])} for a header, and left it out.")
    if cut_short.count:
        remarks.append(
            f"lines with several words: {cut_short.count:,} (the first is {cut_short.first})."
            " Only the first word of each is taken."
        )
    # Where all have capitals, they don't mark names.
    names = {word: capitalized[word] for word in capitalized.keys() - words} if words else {}
    if keep_names is None and len(names) < len(words) and any(map(str.istitle, names.values())):
        remarks.append(
            f"words with a capital, like names: {len(names):,}, such as {examples(names.values())}."
            " They can be played, unless you set keep_names = false."
        )
    return words | (capitalized.keys() - (names if keep_names is False else ())), remarks


class _Lines:
    """Lines with the same fault."""

    def __init__(self) -> None:
        self.count, self.first, self.with_apostrophe = 0, "", False

    def add(self, number: int, line: str) -> None:
        self.count += 1
        self.first = self.first or f"line {number}, {quoted(line.strip())}"
        # An English possessive is no word of any word game.
        if not line.isascii() and not line.rstrip().lower().endswith(("'s", "’s")):
            self.with_apostrophe |= "'" in line or "’" in line


def _header(lines: list[str]) -> list[str]:
    """Lines such as "word,count", over rows that nearly all hold a number."""
    top = list(takewhile(lambda line: not _HAS_NUMBER.search(line), lines[: _MAX_HEADER_LINES + 1]))
    rows = lines[len(top) :]
    is_table = sum(bool(_HAS_NUMBER.search(row)) for row in rows) > max(1, 0.9 * len(rows))
    if not is_table or len(top) > _MAX_HEADER_LINES:
        return []
    return [line for line in top if _CELL_BREAK.search(line)]


def _is_defined(entry: str) -> bool:
    """Word games' dictionaries write the word in capitals, and its definition not."""
    return _CELL_BREAK.split(entry, 1)[0].isupper() and not entry.isupper()


def _unstresser(tiles: TileSet) -> Callable[[str], str]:
    known = {*tiles.letters, *tiles.aliases}
    plain = {ord(old): new for old, new in _STRESSED.items() if old.upper() not in known}

    def unstressed(text: str) -> str:
        text = text.translate(_UNSEEN)
        # The first word decides: a French one may have a Russian definition.
        if not _CYRILLIC.search(_CELL_BREAK.split(text, 1)[0]):
            return text
        return (text if APOSTROPHE in known else _TYPED_STRESS.sub("", text)).translate(plain)

    return unstressed
