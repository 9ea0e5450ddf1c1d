"""`turnhall analyse`: what each move lost against the best one."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument

from turnhall.cli.common.options import JsonFlag, RuleOptions
from turnhall.cli.common.output import notice, print_json
from turnhall.cli.verify import GameOption, LexiconOption, overrides_of
from turnhall.errors import CheckFailed, InputError
from turnhall.files.names import printable
from turnhall.matches.verdict import summary
from turnhall.records.analysis import analyse_replayed, analysis_json, analysis_lines
from turnhall.records.game_files import replay_file

_MATCH_ID = re.compile(r"[0-9a-f]{10}-\d+(r\d+)?")


def analyse(
    file: Annotated[Path, Argument(metavar="FILE", readable=False)],
    as_json: JsonFlag = False,
    game: GameOption = None,
    rule: RuleOptions = None,
    lexicon: LexiconOption = None,
) -> None:
    """Set each move of a sheet, record or GCG file against the best one.

    In Dots a value is the mover's final margin under perfect play. In the word game it is a
    placement's points. An estimate is marked as one.
    """
    if _MATCH_ID.fullmatch(str(file)) and not file.exists():
        raise InputError(
            f"{file}: no such file. If that is a match, fetch it first: "
            f"turnhall bot record {file} --out game.toml"
        )
    replayed = replay_file(file, overrides_of(game, rule, lexicon))
    verdict = replayed.verdict
    if verdict.error:
        raise CheckFailed(f"{file}: {summary(verdict)}")
    for text in verdict.notices:
        notice(f"{file}: {text}")
    moves = analyse_replayed(replayed)
    if as_json:
        print_json({"file": str(file), **analysis_json(verdict, moves)})
        return
    for line in (*analysis_lines(verdict, moves), f"{file}: {summary(verdict)}"):
        print(printable(line).replace("\n", " "))
