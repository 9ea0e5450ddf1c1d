"""Write docs/cli.md from the commands themselves. With --check, only say if it is stale."""

import inspect
import sys
from pathlib import Path
from typing import Any

from typer.main import get_command

from turnhall.cli.main import COMMANDS, build_app

PAGE = Path(__file__).parent.parent / "docs/cli.md"
SHARED = ("--json", "--server", "--data", "--workers", "--no-sandbox", "--rule")
# In these, the shared options have meanings of their own.
ROLES = ("web", "worker")
INTRODUCTION = """\
# Commands

<!-- Written by `make proto`, from the commands' own help. -->

Options go after the command, or before it. Results go to standard output; progress and logs to
standard error.

- **Exit status**: 0, done; 1, the thing checked is wrong (a record, a bot); 2, bad use or an
  unreadable file; 3, a service can't be reached; 130, interrupted; 141, its output was closed.
- **BOT** is `house:random`, `house:greedy`, `house:strong`, `house:expert`, a path, or a submitted
  `OWNER/NAME[@VERSION]`.
- **GAME** is `dots`, `krestoslovitsa`, `classic` or a ruleset file.
- **Which hall**: `--server` or `--data`; else `TURNHALL_SERVER`; else the saved login; else the
  local hall in `TURNHALL_DATA` or your data folder. A command joins the local hall if it is
  running, and otherwise starts it for as long as it needs it.
- **Which token**, for a server: `TURNHALL_TOKEN`; else the one that `turnhall login` saved.

These options mean the same wherever a command takes them:
"""


def command_named(name: str) -> Any:
    command: Any = get_command(build_app(name.split()))
    for word in name.split():
        command = command.commands[word]
    return command


def row(option: Any) -> str:
    is_option = option.param_type_name == "option"
    value = "" if getattr(option, "is_flag", False) else option.metavar or option.name.upper()
    notes = [option.help or ""]
    if is_option and option.default not in (None, False, "", 0):
        notes.append(f"Default: `{getattr(option.default, 'value', option.default)}`.")
    if option.envvar:
        notes.append(f"Also `{option.envvar}`.")
    written = f"{option.opts[0] if is_option else ''} {value}".strip()
    cells = (f"`{written}`", " ".join(notes).strip())
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table(rows: list[str]) -> str:
    return "\n".join(["| | |", "|---|---|", *rows])


def page() -> str:
    shared_rows: dict[str, str] = {}
    sections = []
    for name in COMMANDS:
        command = command_named(name)
        shown = [each for each in command.params if not each.hidden]
        arguments = [each for each in shown if each.param_type_name == "argument"]
        shared = [each for each in shown if each.opts[0] in SHARED and name not in ROLES]
        for option in shared:
            shared_rows.setdefault(option.opts[0], row(option))
        words = [(each.metavar or each.name.upper(), each.required) for each in arguments]
        usage = " ".join([name, *(w if needed or "[" in w else f"[{w}]" for w, needed in words)])
        parts = [f"## {name}", f"`turnhall {usage}`", inspect.cleandoc(command.help)]
        if rows := [row(each) for each in shown if each not in shared and each.help]:
            parts.append(table(rows))
        if shared:
            parts.append(f"Takes {', '.join(f'`{each.opts[0]}`' for each in shared)}.")
        sections.append("\n\n".join(parts))
    return (
        "\n\n".join([INTRODUCTION.rstrip(), table([shared_rows[o] for o in SHARED]), *sections])
        + "\n"
    )


def main() -> None:
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        sys.exit("docs/cli.md is stale. Run `make proto`.")


if __name__ == "__main__":
    main()
