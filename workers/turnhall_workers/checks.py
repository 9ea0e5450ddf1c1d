"""Builds a submitted version, and tries it in short games."""

from collections.abc import Callable

from msgspec.structs import replace

from turnhall.client import HallClient
from turnhall.client.protos import clock_from_message
from turnhall.client.transfers import fetch_file
from turnhall.gamekit import Ruleset
from turnhall.v1 import work_pb2
from turnhall_workers.builds import BuildFailed, check_bot, prepare
from turnhall_workers.runs import limits_of
from turnhall_workers.sandbox import Sandbox

# The coordinator keeps less than this, and refuses a request of over 8 MB.
_MAX_OUTPUT_CHARACTERS = 1_000_000


def check_version(
    client: HallClient,
    sandbox: Sandbox,
    claim: work_pb2.ClaimWorkResponse,
    ruleset: Ruleset | None,
    tick: Callable[[], None],
) -> work_pb2.CheckResult:
    """`ruleset` is that of the claim's terms, which a contest's bot has."""
    bot, terms = claim.check, claim.check_terms
    archive = fetch_file(client, bot.bundle_hash, bot=bot.reference)
    try:
        program = prepare(archive, bot.bundle_hash, sandbox, trusted=False, tick=tick, retry=True)
    except BuildFailed as failure:
        output = f"{bot.reference} does not build.\n{failure.output}"
        return work_pb2.CheckResult(output=output[:_MAX_OUTPUT_CHARACTERS])
    program, clock = replace(program, name=bot.reference), clock_from_message(terms.clock)
    report = check_bot(program, sandbox, tick, only=ruleset, clock=clock, limits=limits_of(terms))
    output = report.text[:_MAX_OUTPUT_CHARACTERS]
    return work_pb2.CheckResult(passed=report.passed, games=report.games, output=output)
