"""Builds a submitted version, and tries it in short games."""

from collections.abc import Callable

from msgspec.structs import replace

from turnhall.client import HallClient
from turnhall.client.transfers import fetch_file
from turnhall.v1 import work_pb2
from turnhall_workers.builds import BuildFailed, check_bot, prepare
from turnhall_workers.sandbox import Sandbox


def check_version(
    client: HallClient, sandbox: Sandbox, bot: work_pb2.BotToRun, tick: Callable[[], None]
) -> work_pb2.CheckResult:
    archive = fetch_file(client, bot.bundle_hash, bot=bot.reference)
    try:
        program = prepare(archive, bot.bundle_hash, sandbox, trusted=False, tick=tick, retry=True)
    except BuildFailed as failure:
        return work_pb2.CheckResult(output=f"{bot.reference} does not build.\n{failure.output}")
    report = check_bot(replace(program, name=bot.reference), sandbox, tick)
    return work_pb2.CheckResult(passed=report.passed, games=report.games, output=report.text)
