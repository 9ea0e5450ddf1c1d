"""A failed build is the bot's fault or the machine's, and the two are never confused."""

from turnhall.errors import CheckFailed, Unreachable


class BuildFailed(CheckFailed):
    """The bot's fault. `output` says what happened, and holds the compiler's own words."""

    def __init__(self, output: str, *, timed_out: bool = False) -> None:
        super().__init__(output)
        self.output = output
        self.timed_out = timed_out


class MachineFault(Unreachable):
    """Something is wrong on this machine, such as its copy of a bundle."""


class MissingTool(MachineFault):
    """This machine lacks a compiler or an interpreter. Another machine may have it."""
