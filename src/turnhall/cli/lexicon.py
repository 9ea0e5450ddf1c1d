"""`turnhall lexicon`: a ruleset's words."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from turnhall.cli.common.options import GameArgument, JsonFlag, RuleOptions
from turnhall.cli.common.output import counted, notice, print_json
from turnhall.errors import InputError
from turnhall.games.rulesets import load_ruleset, parse_rule_options


def lexicon(
    game: GameArgument,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")] = None,
    rule: RuleOptions = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a ruleset's words as its bots get them: in upper case and UTF-8, one on a line.

    A bot's build can run this too, for a built-in ruleset.
    """
    ruleset = load_ruleset(game, parse_rule_options(rule), Path())
    if not (lexicon_hash := ruleset.options().get("lexicon_hash")):
        raise InputError(f"{ruleset.name} has no word list.")
    words = ruleset.files()[lexicon_hash].read_bytes()
    count = len(words.split())
    if out is not None:
        out.write_bytes(words)
        notice(f"Wrote {counted(count, 'word')} to {out}.")
    if as_json:
        listed = {"out": str(out)} if out else {"words": words.decode().split()}
        print_json({"game": ruleset.name, "hash": lexicon_hash, "count": count} | listed)
    elif out is None:
        sys.stdout.buffer.write(words)
