"""Anyone's table of results, read as evidence."""

import re
import unicodedata
from pathlib import Path

from turnhall.errors import InputError
from turnhall.files.document import shown
from turnhall.files.names import clean_name
from turnhall.files.tables import read_table
from turnhall.ratings.evidence import WALKOVER, Duel, Evidence, TableScore
from turnhall.runtime.limits import limit

_SCORE = re.compile(r"(1(?:[.,]0*)?)|(0?[.,]50*|1[/⁄]2)|(0(?:[.,]0*)?)")
# As NumPy's savetxt and a spreadsheet's scientific format write a number.
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?[eE][-+][0-9]{1,3}")
_DASH = re.compile(r"[-:‐‑‒–—−]")
_MAX_RESULT_CHARACTERS = 100
_MAX_SPELLINGS = 1000
_MAX_OPEN_DEALS = 1_000_000
SEAT_COLUMNS = ("first", "second", "third", "fourth", "fifth", "sixth")
_RARE_COLUMNS = (
    *SEAT_COLUMNS[2:],
    *(f"{seat}_{what}" for what in ("rank", "forfeit") for seat in SEAT_COLUMNS),
    "repeat",
)
# Where they are in a row, after first, second, result and deal.
_OTHER_NAMES, _RANKS, _FORFEITS = slice(4, 8), slice(8, 14), slice(14, 20)
_IS_REPEAT = {
    "": False,
    "0": False,
    "0.0": False,
    "false": False,
    "1": True,
    "1.0": True,
    "true": True,
}
_RANK = re.compile(r"([1-6])(?:[.,]0*)?")

_OpenRotations = dict[tuple[str, tuple[int, ...]], list[tuple[list[int], bool]]]
"""For a deal and its players, each game read so far: their half points, and if it is a repeat."""


def read_results(path: Path) -> tuple[list[str], Evidence]:
    """The players' names, and evidence indexed by them.

    Games between the same two that share a value in the optional `deal` column are a pair.
    A row that names a `third` player is read by its rank columns, and not by its `result`.
    Walkovers are left out, and a deal with `repeat` on any of its rows is a repeat.
    """
    players: dict[str, int] = {}
    half_points_of: dict[str, int] = {}
    open_deals: dict[tuple[str, int, int], tuple[int, bool]] = {}
    evidence = Evidence()
    duels = evidence.duels
    open_rotations: _OpenRotations = {}
    columns = ("first", "second", "result")
    for line, cells in read_table(path, columns, "results_mb", ("deal",), _RARE_COLUMNS):
        try:
            is_repeat = False
            if len(cells) > 4:
                if WALKOVER in cells[_FORFEITS]:
                    for seat, name in zip(SEAT_COLUMNS, _names(cells), strict=False):
                        _enrol(players, name, seat)
                    continue
                is_repeat = _is_repeat(cells[-1])
                if cells[4]:
                    _add_larger_game(evidence, players, open_rotations, cells, is_repeat)
                    continue
                del cells[4:]
            first_name, second_name, result, deal = cells
            try:
                first, second = players[first_name], players[second_name]
                half_points = half_points_of[result]
            except KeyError:
                first = _enrol(players, first_name, "first")
                second = _enrol(players, second_name, "second")
                half_points = _half_points(result)
                if len(half_points_of) < _MAX_SPELLINGS:
                    half_points_of[result] = half_points
            if first > second:
                first, second, half_points = second, first, 2 - half_points
            elif first == second:
                raise InputError(
                    f"{shown(first_name)} plays itself."
                    " Give the two different names, or remove the row."
                )
            duel = duels.get((first, second))
            if duel is None:
                duel = duels[first, second] = Duel()
            duel.add_game(half_points)
            if not deal:
                continue
            if other := open_deals.pop((deal, first, second), None):
                duel.add_pair(other[0] + half_points)
                duel.repeats += is_repeat or other[1]
            else:
                open_deals[deal, first, second] = half_points, is_repeat
                if len(open_deals) > _MAX_OPEN_DEALS:
                    raise InputError(
                        f"over {_MAX_OPEN_DEALS:,} games wait for the other game of their deal."
                        ' Sort the rows by "deal", or remove that column.'
                    )
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    return list(players), evidence


def _names(cells: list[str]) -> list[str]:
    names = cells[:2] + cells[_OTHER_NAMES]
    while len(names) > 2 and not names[-1]:
        names.pop()
    return names


def _is_repeat(cell: str) -> bool:
    if (is_repeat := _IS_REPEAT.get(cell.lower())) is None:
        raise InputError(
            f'"repeat" is {shown(cell)}. It must be 1 for a deal that was played the same way'
            " before, or 0. If the column means something else, rename it."
        )
    return is_repeat


def _add_larger_game(
    evidence: Evidence,
    players: dict[str, int],
    open_rotations: _OpenRotations,
    cells: list[str],
    is_repeat: bool,
) -> None:
    deal, names, ranks = cells[3], _names(cells), cells[_RANKS]
    rank_of: dict[int, int] = {}
    for seat, name, rank in zip(SEAT_COLUMNS, names, ranks, strict=False):
        player = _enrol(players, name, seat)
        if player in rank_of:
            raise InputError(
                f"{shown(name)} plays itself. Give them different names, or remove the row."
            )
        if not (place := _RANK.fullmatch(rank)):
            raise InputError(
                f'a game of {len(names)} players needs each one\'s place, from 1, and "{seat}_rank"'
                f" is {shown(rank) if rank else 'empty or missing'}."
            )
        rank_of[player] = int(place[1])
    seated = tuple(sorted(rank_of))
    if seated not in evidence.tables:
        evidence.tables[seated] = TableScore.empty(len(seated))
    table = evidence.tables[seated]
    half_points = table.add_game([rank_of[player] for player in seated])
    if not deal:
        return
    games = open_rotations.setdefault((deal, seated), [])
    games.append((half_points, is_repeat))
    if len(games) == len(seated):
        by_game, marks = zip(*open_rotations.pop((deal, seated)), strict=True)
        table.add_deal([sum(own) for own in zip(*by_game, strict=True)])
        table.repeats += any(marks)
    elif len(open_rotations) > _MAX_OPEN_DEALS:
        raise InputError(
            f"over {_MAX_OPEN_DEALS:,} deals wait for their other games."
            ' Sort the rows by "deal", or remove that column.'
        )


def _enrol(players: dict[str, int], name: str, column: str) -> int:
    if not name:
        raise InputError(
            f'the name under "{column}" can\'t be empty. Remove any row that is not a game,'
            " such as a total."
        )
    if name not in players:
        clean_name(name, f'the name under "{column}"')
        if len(players) == (most := limit("rated_players")):
            raise InputError(
                f"there are more players than the limit of {most:,} (TURNHALL_LIMIT_RATED_PLAYERS)."
            )
        players[name] = len(players)
    return players[name]


def _half_points(result: str) -> int:
    """Read `1`, `0,5` or `½`, or both sides' scores: `1-0`, `1/2-1/2`."""
    text = "".join(unicodedata.normalize("NFKC", result[:_MAX_RESULT_CHARACTERS]).split())
    if _SCIENTIFIC.fullmatch(text):
        text = str(float(text.replace(",", ".")))
    scores = [_SCORE.fullmatch(side) for side in _DASH.split(text)]
    halves = [3 - score.lastindex for score in scores if score and score.lastindex]
    is_whole = len(halves) == len(scores) and len(result) <= _MAX_RESULT_CHARACTERS
    if is_whole and (len(halves) == 1 or len(halves) == sum(halves) == 2):
        return halves[0]
    looks_like_date = re.fullmatch(r"\d+[-./]\d+[-./]\d+.*|\d+[-.][^\W\d]{3,}\.?", text)
    cause = " Has a spreadsheet turned it into a date?" if looks_like_date else ""
    raise InputError(
        f"the result is {shown(result) if result else 'empty'}.{cause}"
        " It must be 1, 0.5 or 0, from the first player's side (1-0, ½-½ and 0-1 do too)."
    )
