"""What `bot check` and `play` share: bots that run from this command, with no hall."""

from typing import Annotated

import msgspec
from typer import Option

from turnhall.bots.bundle import Bundle
from turnhall.bots.clock import UNLIMITED_MS, Clock
from turnhall.cli.common.output import notice
from turnhall.errors import InputError
from turnhall_workers.builds import BuildFailed, prepare
from turnhall_workers.builds.check import DEFAULT_CLOCK
from turnhall_workers.sandbox import Program, Sandbox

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


def open_sandbox(disabled: bool) -> Sandbox:
    sandbox = Sandbox.detect(disabled)
    if not sandbox.available:
        notice(f"Bots run with your own rights, and a hall may be stricter. {sandbox.why_not}")
    return sandbox


def local_program(bundle: Bundle, sandbox: Sandbox) -> Program:
    name = bundle.manifest.name
    try:
        program = prepare(bundle.path, bundle.hash, sandbox, trusted=True, retry=True)
    except BuildFailed as failure:
        raise BuildFailed(f"{name} does not build.\n{failure.output}") from None
    # A bundle doesn't hold the name of the folder that it came from.
    return msgspec.structs.replace(program, name=name)
