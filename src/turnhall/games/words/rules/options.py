"""The house rules: their defaults, and checking them as a person writes them."""

from collections.abc import Mapping
from math import prod
from typing import Any, Literal, get_args, get_type_hints

from msgspec import Struct
from msgspec.structs import asdict

from turnhall.gamekit import Json, OptionError, composed, suggestion
from turnhall.games.words.rules.alphabet import as_tile, has_dotted_i
from turnhall.games.words.rules.layout import LONGEST_SIDE, Layout, parse_layout
from turnhall.games.words.rules.letters import quoted
from turnhall.games.words.rules.tiles import TileSet, parse_tiles

LEXICON_KEYS = ("lexicon", "words", "add_words", "drop_words", "keep_names", "lexicon_hash")

_KRESTOSLOVITSA: Json = {
    "board": "krestoslovitsa",
    "tiles": "А1x10 Б3x3 В1x4 Г3x3 Д2x4 Е1x7 Ё1x2 Ж5x3 З5x2 И1x9 Й4x2 К2x5 Л2x5 М2x5 Н1x6 О1x11"
    " П2x4 Р1x6 С1x5 Т1x6 У2x4 Ф10x1 Х5x2 Ц5x1 Ч5x2 Ш8x1 Щ10x1 Ъ10x1 Ы4x2 Ь3x2 Э8x1 Ю8x1 Я3x5"
    " ?0x3",
    "aliases": {},
    "rack_size": 7,
    "order": "given",
    "draw_from": "one-end",
    "exchange": "all",
    "redeem": "own",
    "repeated_words": "zero",
    "tile_bonus": {"5": 10, "6": 20, "7": 50},
    "word_bonus": {"2": 5, "3": 10, "4": 15, "5": 50},
    "checking": "automatic",
    "failed_challenge": "lose-turn",
    "challenge_points": 5,
    "ending": "blocked",
    "pass_rounds": 1,
    "scoreless_rounds": 3,
    "tie": "draw",
    "max_replays": 3,
}

_CLASSIC: Json = _KRESTOSLOVITSA | {
    "board": "classic",
    "tiles": "A1x9 B3x2 C3x2 D2x4 E1x12 F4x2 G2x3 H4x2 I1x9 J8x1 K5x1 L1x4 M3x2 N1x6 O1x8 P3x2"
    " Q10x1 R1x6 S1x4 T1x6 U1x4 V4x2 W4x2 X8x1 Y4x2 Z10x1 ?0x2",
    "exchange": "any",
    "redeem": "off",
    "repeated_words": "score",
    "tile_bonus": {"7": 50},
    "word_bonus": {},
    "ending": "going-out",
    "pass_rounds": 3,
}

DEFAULTS = {"krestoslovitsa": _KRESTOSLOVITSA, "classic": _CLASSIC}
DEFAULT_LEXICONS = {"krestoslovitsa": "ru-nouns-clean", "classic": "en-clean"}

_MAX_BONUS_POINTS = 100_000
# Scores travel as 32-bit numbers.
_MAX_WORD_POINTS = 50_000_000
_RANGES = {
    "rack_size": (2, 10),
    "challenge_points": (0, _MAX_BONUS_POINTS),
    "pass_rounds": (1, 1000),
    "scoreless_rounds": (1, 1000),
    "max_replays": (0, 100),
}


class Bonus:
    """Points by a count of tiles or words, where the highest key reached pays."""

    def __init__(self, steps: Mapping[int, int]) -> None:
        self.steps = dict(sorted(steps.items()))
        # A full line of tiles forms one word along it, and one across each tile.
        self.by_count = [0] * (LONGEST_SIDE + 2)
        for count in range(1, len(self.by_count)):
            self.by_count[count] = steps.get(count, self.by_count[count - 1])

    def as_option(self) -> dict[str, int]:
        return {str(count): points for count, points in self.steps.items()}


class Rules(Struct, frozen=True):
    """Every option but the lexicon, checked."""

    layout: Layout
    tiles: TileSet
    tile_bonus: Bonus
    word_bonus: Bonus
    rack_size: int
    order: Literal["given", "draw"]
    draw_from: Literal["one-end", "opposite-ends"]
    exchange: Literal["all", "any"]
    redeem: Literal["own", "any", "off"]
    repeated_words: Literal["zero", "score"]
    checking: Literal["automatic", "challenge"]
    failed_challenge: Literal["lose-turn", "points"]
    challenge_points: int
    ending: Literal["blocked", "going-out"]
    pass_rounds: int
    scoreless_rounds: int
    tie: Literal["draw", "replay"]
    max_replays: int

    def as_options(self) -> Json:
        """The one way of writing these rules, which `parse_rules` reads back."""
        options = asdict(self)
        del options["layout"]
        # Rulesets from before this option keep their ids, and so their leaderboards.
        if self.draw_from == "one-end":
            del options["draw_from"]
        return options | {
            "board": self.layout.as_option(),
            "tiles": str(self.tiles),
            "aliases": dict(self.tiles.aliases),
            "tile_bonus": self.tile_bonus.as_option(),
            "word_bonus": self.word_bonus.as_option(),
        }


_CHOICES = {key: get_args(kind) for key, kind in get_type_hints(Rules).items() if get_args(kind)}


def parse_rules(options: Json, base: str = "krestoslovitsa") -> Rules:
    """Check options written over a built-in ruleset. The lexicon's keys are left to `sources`."""
    known = [*DEFAULTS[base], *LEXICON_KEYS]
    for key in options:
        if key not in known:
            raise OptionError(key, f"unknown key {quoted(key)}.{suggestion(key, known)}")
    given = DEFAULTS[base] | options
    if not isinstance(given["tiles"], str):
        raise OptionError("tiles", '"tiles" must be text, such as "A1x9 B3x2 ?0x2".')
    plain: Json = {key: _choice(key, given[key]) for key in _CHOICES}
    plain |= {key: _number(key, f'"{key}"', given[key], *_RANGES[key]) for key in _RANGES}
    rules = Rules(
        layout=parse_layout(given["board"]),
        tiles=parse_tiles(given["tiles"], _aliases(given["aliases"], given["tiles"])),
        tile_bonus=_bonus("tile_bonus", given["tile_bonus"]),
        word_bonus=_bonus("word_bonus", given["word_bonus"]),
        **plain,
    )
    _check_playable(rules)
    return rules


def _choice(key: str, given: Any) -> Any:
    choices = _CHOICES[key]
    if given not in choices:
        listed = " or ".join(f'"{choice}"' for choice in choices)
        hint = suggestion(given, choices) if isinstance(given, str) else ""
        raise OptionError(key, f'"{key}" is {quoted(given)}. It must be {listed}.{hint}')
    return given


def _number(key: str, what: str, given: object, least: int, most: int) -> int:
    if type(given) is not int or not least <= given <= most:
        shown = given if type(given) is int else quoted(given)
        raise OptionError(
            key, f"{what} is {shown}. It must be a whole number from {least} to {most}."
        )
    return given


def _bonus(key: str, given: object) -> Bonus:
    if not isinstance(given, dict):
        raise OptionError(key, f'"{key}" must be a table of points by count, such as {{7 = 50}}.')
    steps = {}
    for written, points in given.items():
        count = str(written)
        if not (count.isascii() and count.isdigit() and len(count) <= 2 and int(count) > 0):
            raise OptionError(
                key, f'"{key}" has the key {quoted(count)}. Its keys are counts, from 1 to 99.'
            )
        steps[int(count)] = _number(key, f'"{key}" for {count}', points, 0, _MAX_BONUS_POINTS)
    return Bonus(steps)


def _aliases(given: object, tiles: str) -> dict[str, str]:
    if not isinstance(given, dict):
        raise OptionError("aliases", '"aliases" must be a table of letters, such as {"Ё" = "Е"}.')
    aliases: dict[str, str] = {}
    is_dotted = has_dotted_i(composed(tiles))
    for pair in given.items():
        old, new = (_alias_letter(letter, is_dotted) for letter in pair)
        if aliases.setdefault(old, new) != new:
            raise OptionError("aliases", f'"aliases" folds {old} into two letters. Keep one.')
    aliases = {old: new for old, new in aliases.items() if old != new}
    for old, new in aliases.items():
        if new in aliases:
            raise OptionError(
                "aliases",
                f'"aliases" folds {old} into {new}, and {new} into {aliases[new]}.'
                " Fold each letter straight into one that stays.",
            )
    return aliases


def _alias_letter(given: object, is_dotted: bool) -> str:
    letter = as_tile(composed(given), is_dotted) if isinstance(given, str) else ""
    if not letter:
        raise OptionError("aliases", f'{quoted(given)} in "aliases" is not a single letter.')
    return letter


def _check_playable(rules: Rules) -> None:
    total = len(rules.tiles.full_bag)
    if total < 2 * rules.rack_size:
        raise OptionError(
            "tiles",
            f'"tiles" makes {total} tiles, too few for two racks of {rules.rack_size}.'
            ' Add tiles, or lower "rack_size".',
        )
    layout = rules.layout
    factors, width = layout.word_factors, layout.columns
    lines = [factors[start : start + width] for start in range(0, len(factors), width)]
    lines += [factors[column::width] for column in range(width)]
    factor = max(prod(sorted(line)[-rules.rack_size :]) for line in lines)
    letters = max(layout.rows, width) * max(layout.letter_factors)
    if factor * letters * max(rules.tiles.values.values()) > _MAX_WORD_POINTS:
        raise OptionError(
            "board",
            f"one word could score over {_MAX_WORD_POINTS:,} points on this board with these"
            " tiles. Use fewer word premiums in a line, or lower values.",
        )
