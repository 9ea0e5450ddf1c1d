"""`turnhall rate`: ratings from anyone's table of results."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from turnhall.cli.common.options import JsonFlag
from turnhall.cli.common.output import notice, print_json
from turnhall.cli.common.views.tables import print_ratings
from turnhall.client.rows import forfeits_json
from turnhall.files.tables import lost_letters_advice
from turnhall.ratings import Evidence, fit
from turnhall.ratings.bradley_terry import island_notices
from turnhall.ratings.results_table import read_results

_MAX_NOTICES = 20
_LATIN_LOOKALIKES = str.maketrans("авсеёнкмортху", "abceehkmoptxy")


def rate(
    file: Annotated[Path, Argument(metavar="FILE.csv", show_default=False)],
    as_json: JsonFlag = False,
) -> None:
    """Rate the players in a table of results, with 95% intervals.

    It needs the columns first, second and result (1, 0.5 or 0, from the first's side). Games that
    share a value in an optional column, deal, count as a pair.
    """
    names, evidence = read_results(file)
    rows = _standings(names, evidence)
    if as_json:
        print_json({"standings": rows})
    elif rows:
        print_ratings(rows)
    if not rows:
        notice(f"{file} has no games under its header.")
    lost = [*filter(None, map(lost_letters_advice, names))][:1]
    for text in lost + island_notices(evidence) + _spelling_notices(names):
        notice(text)


def _standings(names: list[str], evidence: Evidence) -> list[dict[str, Any]]:
    ratings, totals = fit(evidence, len(names)), evidence.totals(len(names))
    rows: list[dict[str, Any]] = []
    for player in sorted(range(len(names)), key=lambda p: (-ratings[p].rating, names[p])):
        rating, total = ratings[player], totals[player]
        is_level = bool(rows) and rows[-1]["rating"] == rating.rating
        rows.append(
            {
                "rank": rows[-1]["rank"] if is_level else len(rows) + 1,
                "name": names[player],
                "owner": "",
                "version": 0,
                "played": total.played,
                "wins": total.wins,
                "draws": total.draws,
                "losses": total.losses,
                "points": total.points,
                "rating": rating.rating,
                "rating_low": rating.low,
                "rating_high": rating.high,
                "forfeits": forfeits_json({}),
            }
        )
    return rows


def _spelling_key(name: str) -> str:
    """Ignores case, spaces, width, final punctuation, and Cyrillic letters that look Latin."""
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_LATIN_LOOKALIKES)
    return re.sub(r"[\s\u00ad\u200b]+|[.,;]+$", "", folded)


def _spelling_notices(names: list[str]) -> list[str]:
    spellings = defaultdict(list)
    for name in sorted(names):
        spellings[_spelling_key(name)].append(f'"{name}"')
    notices = [
        f"{' and '.join(alike)} are rated as different players. If they are one, spell it one way."
        for alike in spellings.values()
        if len(alike) > 1
    ]
    if (more := len(notices) - _MAX_NOTICES) > 1:
        notices[_MAX_NOTICES:] = [f"{more:,} more names have such twins."]
    return notices
