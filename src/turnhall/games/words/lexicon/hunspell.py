"""A Hunspell dictionary: stems in a `.dic`, and the rules that inflect them in an `.aff`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from turnhall.gamekit import InputError, composed, decode_text, limit, open_limited
from turnhall.games.words.lexicon.affixes import Affixes, Flags
from turnhall.games.words.lexicon.lines import examples
from turnhall.games.words.lexicon.spelling import tile_fit, too_long_remark
from turnhall.games.words.rules.letters import quoted
from turnhall.games.words.rules.tiles import TileSet

_COUNT = re.compile(rb"(?:\xef\xbb\xbf)?[0-9]+[ \t]*[\r\n]")
_FLAGGED = re.compile(rb"[\r\n][^\s/]+/[^\s/]")
_SET = re.compile(rb"(?:^|[\r\n])(?:\xef\xbb\xbf)?SET[ \t]+(?:microsoft-)?([\w-]{1,20})")
# The stem, its flags, and then perhaps notes on its grammar.
_ENTRY = re.compile(r"((?:[^\t/\\]|\\/?+)+?)(?:/(\S*+).*|\t.*| \w\w:.*)?")
_SAMPLED_STEMS = 500
# Two suffixes and a prefix multiply, and one stem's forms are held before they can be counted.
_MAX_FORMS_OF_A_STEM = 1_000_000


def affix_file(path: Path, data: bytes) -> Path | None:
    """The `.aff` that goes with a list, or None if it is a plain one."""
    if path.suffix.lower() == ".aff":
        raise InputError(f"{path} holds a Hunspell dictionary's rules. Name the .dic beside it.")
    beside = (path.with_suffix(suffix) for suffix in (".aff", ".AFF"))
    found = next((each for each in beside if each.is_file()), None)
    has_flags = _COUNT.match(data) and _FLAGGED.search(data)
    if has_flags and not found:
        raise InputError(
            f"{path} is a Hunspell dictionary, whose words are made by the rules in"
            f" {path.with_suffix('.aff').name}. Put that file beside it, or give a list with every"
            " form of each word."
        )
    return found if has_flags or path.suffix.lower() == ".dic" else None


def decode_pair(path: Path, data: bytes, rules_path: Path, tiles: TileSet) -> tuple[str, str]:
    """The texts of the stems and of the rules, in the encoding that the rules name."""
    with open_limited(rules_path, "word_list_mb") as file:
        rules = file.read()
    if declared := _SET.search(rules):
        with suppress(LookupError, ValueError):
            # Flags may be bytes that are no characters. Stems never are.
            encoding = declared[1].decode()
            if not data.isascii() and not _is_utf8(data):
                return _lines(data.decode(encoding)), _lines(rules.decode(encoding))
            if _is_utf8(data) and encoding.upper() == "UTF-8":
                return _lines(data.decode()), _lines(rules.decode(errors="surrogateescape"))
    fit = tile_fit(tiles)
    return decode_text(data, str(path), fit), decode_text(rules, str(rules_path), fit)


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _lines(text: str) -> str:
    return composed(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def expand(
    stems: str, rules: str, rules_where: str, tiles: TileSet, longest: int, keep_names: bool | None
) -> tuple[set[str], list[str]]:
    """Every form in upper case, and what to say of the entries that are left out."""
    upper = tiles.alphabet.upper
    affixes = Affixes(rules, rules_where, lambda added: upper(added).isalpha())
    entries = list(_entries(stems, affixes))
    forbidden = {stem for stem, flags in entries if affixes.is_forbidden(flags)}
    entries = [entry for entry in entries if not affixes.is_forbidden(entry[1])]
    names = {stem for stem, _ in entries if stem != stem.lower()}
    # Where all have capitals, they don't mark names.
    if keep_names or all(stem in names for stem, _ in entries):
        names = set()
    entries = [entry for entry in entries if entry[0] not in names]
    not_words = {stem for stem, _ in entries if not upper(stem).isalpha()}

    def words_of(stem: str, flags: Flags) -> set[str]:
        made = list(islice(affixes.forms(stem, flags), _MAX_FORMS_OF_A_STEM + 1))
        if len(made) > _MAX_FORMS_OF_A_STEM:
            raise InputError(
                f"{rules_where} makes more than {_MAX_FORMS_OF_A_STEM:,} forms of {quoted(stem)}."
                " Give a plain list of the words to play with."
            )
        forms = upper(affixes.as_written("\n".join(set(made) - forbidden))).split("\n")
        return {form for form in forms if form.isalpha() and len(form) > 1}

    # Some languages have billions of forms, which a sample shows at once. It is halved, to allow
    # for chance and for forms that stems share.
    most_mb = limit("word_list_mb")
    step = 1 + len(entries) // _SAMPLED_STEMS
    size = 0
    for entry in entries[::step] if step > 1 else ():
        size += step * _size({word for word in words_of(*entry) if len(word) <= longest}) // 2
        _check_size(size, most_mb, rules_where)
    words, too_long, size = set[str](), set[str](), 0
    for entry in entries:
        new = words_of(*entry) - words
        # Kept, they would take a large dictionary past the limit.
        too_long |= (longer := {word for word in new if len(word) > longest})
        words |= (new := new - longer)
        size += _size(new)
        _check_size(max(size, len(too_long) * longest), most_mb, rules_where)
    remarks = []
    if names and keep_names is None:
        remarks.append(
            f"left out entries with a capital, as names: {len(names):,}, such as"
            f" {examples(names)}. To play them, as German nouns need, set keep_names = true."
        )
    if too_long:
        remarks.append(too_long_remark(too_long, longest))
    if not_words:
        remarks.append(
            f"left out entries that are not all letters: {len(not_words):,}, such as"
            f" {examples(not_words)}."
        )
    return words, remarks


def _entries(stems: str, affixes: Affixes) -> Iterator[tuple[str, Flags]]:
    parsed: dict[str, Flags] = {}
    for number, line in enumerate(stems.split("\n")):
        is_count = number == 0 and line.strip().isdigit()
        if not (is_count or line.startswith("#")) and (entry := _ENTRY.fullmatch(line[:100_000])):
            if (written := entry[2] or "") not in parsed:
                parsed[written] = affixes.flags(written)
            if stem := entry[1].strip().translate(affixes.ignored):
                yield stem, parsed[written]


def _size(words: set[str]) -> int:
    return len("".join(words).encode()) + len(words)


def _check_size(size: int, most_mb: int, where: str) -> None:
    if size > most_mb << 20:
        raise InputError(
            f"{where} makes more words than fit the limit of {most_mb} MB"
            " (TURNHALL_LIMIT_WORD_LIST_MB). Raise the limit, or give a shorter list."
        )
