"""Notes for a check's report, on how a bot was built and which of its files was started."""

import re

from turnhall.bots.mains import main_candidates, project_mains
from turnhall.bots.manifest import CUSTOM
from turnhall_workers.builds.recipe import as_argument
from turnhall_workers.builds.stacks import holds, own_program
from turnhall_workers.sandbox import Program

_PROFILED = re.compile(rb"\0_mcleanup\0|\.gcda\0|LLVM_PROFILE_FILE")


def profile_note(program: Program) -> str:
    """Empty unless it was built to write a profile at its exit."""
    built = program.folder and own_program(program.command, program.folder)
    if not (built and holds(built, _PROFILED)):
        return ""
    return (
        "It was built to write a profile or coverage, which slows it, and a hall keeps none of a "
        "bot's files. To profile it, run it yourself on the lines that turnhall play --protocol "
        "shows."
    )


def other_main_note(program: Program) -> str:
    """For a bot that fails: a helper at its project's top may have been taken for it."""
    if (folder := program.folder) is None or program.language == CUSTOM:
        return ""
    started, meant = main_candidates(folder), project_mains(folder)
    if len(started) != 1 or as_argument(started[0]) not in program.command:
        return ""
    if len(meant) != 1 or meant == started:
        return ""
    return (
        f"{started[0]} was started, as it is at the top of the folder. If the bot is {meant[0]}, "
        f'say so in bot.toml: run = "{meant[0]}".'
    )
