"""What the commands share whose bots run from the command itself, with no hall."""

import os
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec.structs import replace
from typer import Argument, Option

from turnhall.bots.bundle import Bundle, pack
from turnhall.bots.params import Values, given_values, split_settings, with_settings
from turnhall.cli.common.output import notice
from turnhall.errors import InputError
from turnhall.gamekit import Ruleset
from turnhall.house import HOUSE_PREFIX
from turnhall.matches.clock import UNLIMITED_MS, Clock
from turnhall_workers.builds import BuildFailed, house_program, prepare
from turnhall_workers.builds.check import DEFAULT_CLOCK
from turnhall_workers.sandbox import Program, Sandbox

LocalBotArgument = Annotated[
    str, Argument(metavar="BOT", help="A path or house:NAME, with any parameters: ./mine,depth=4.")
]
MoveTimeOption = Annotated[
    int | None,
    Option(
        min=1,
        max=UNLIMITED_MS,
        metavar="MS",
        help=f"A bot's time for each move. Default, with no bank: {DEFAULT_CLOCK.move_time_ms}.",
    ),
]
BankOption = Annotated[
    int, Option(min=0, max=UNLIMITED_MS, metavar="MS", help="A bot's time for the whole game.")
]
IncrementOption = Annotated[
    int, Option(min=0, max=UNLIMITED_MS, metavar="MS", help="Added to the bank after each move.")
]


def clock_of(move_time_ms: int | None, bank_ms: int, increment_ms: int) -> Clock:
    if increment_ms and not bank_ms:
        raise InputError("--increment-ms is added to a bank. Give --bank-ms too.")
    if move_time_ms is None and not bank_ms:
        return DEFAULT_CLOCK
    return Clock(move_time_ms or 0, bank_ms, increment_ms)


class LocalBot(NamedTuple):
    """A file or a house bot, as a command names it."""

    source: Bundle | Program
    settings: str
    values: Values
    """What the settings give."""

    @classmethod
    def find(cls, text: str, ruleset: Ruleset | None = None) -> "LocalBot":
        """It must play the `ruleset`, without which only a path is taken."""
        bot, settings = split_settings(text, os.path.exists)
        if ruleset and bot.startswith(HOUSE_PREFIX):
            program = house_program(bot.removeprefix(HOUSE_PREFIX), ruleset.game)
            return cls(program, settings, given_values({}, settings, bot))
        bundle = pack(Path(bot))
        manifest = bundle.manifest
        if ruleset and manifest.games and ruleset.game not in manifest.games:
            games = ", ".join(manifest.games)
            raise InputError(f'{bot} doesn\'t play {ruleset.name}: its "games" lists only {games}.')
        return cls(bundle, settings, given_values(manifest.params, settings, manifest.name))

    @property
    def name(self) -> str:
        named = self.source.manifest if isinstance(self.source, Bundle) else self.source
        return with_settings(named.name, self.settings)

    def sandbox(self, disabled: bool) -> Sandbox:
        sandbox = Sandbox.detect(disabled)
        if isinstance(self.source, Bundle) and not sandbox.available:
            notice(f"Bots run with your own rights, and a hall may be stricter. {sandbox.why_not}")
        return sandbox

    def program(self, sandbox: Sandbox) -> Program:
        if isinstance(bundle := self.source, Program):
            return bundle
        try:
            program = prepare(bundle.path, bundle.hash, sandbox, trusted=True, retry=True)
        except BuildFailed as failure:
            raise BuildFailed(f"{bundle.manifest.name} does not build.\n{failure.output}") from None
        # A bundle doesn't hold the name of the folder that it came from.
        return replace(program, name=self.name, params=program.params | self.values)
