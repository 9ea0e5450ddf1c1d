"""The programs of the bots that a slot has played, so that each run needn't look them up again."""

from collections.abc import Callable

from msgspec.structs import replace

from turnhall.client import HallClient
from turnhall.client.transfers import fetch_file
from turnhall.house import HOUSE_PREFIX
from turnhall.v1 import work_pb2
from turnhall_workers.builds import house_program, prepare
from turnhall_workers.sandbox import Program, Sandbox
from turnhall_workers.sandbox.stamps import are_intact

_MAX_PROGRAMS = 1024


class BuiltBots:
    def __init__(self, client: HallClient, sandbox: Sandbox) -> None:
        self._client = client
        self._sandbox = sandbox
        self._programs: dict[tuple[str, str, bool, str], Program] = {}

    def program(self, bot: work_pb2.BotToRun, game: str, tick: Callable[[], None]) -> Program:
        """Raises what `prepare` does. A build that has left the cache is made again."""
        key = bot.reference, bot.bundle_hash, bot.trusted, game
        program = self._programs.pop(key, None)
        if program is None or not are_intact(program.cached_files):
            program = self._prepare(bot, game, tick)
        self._programs[key] = program
        if len(self._programs) > _MAX_PROGRAMS:
            del self._programs[next(iter(self._programs))]
        return program

    def clear(self) -> None:
        self._programs.clear()

    def _prepare(self, bot: work_pb2.BotToRun, game: str, tick: Callable[[], None]) -> Program:
        if bot.reference.startswith(HOUSE_PREFIX):
            return house_program(bot.reference.removeprefix(HOUSE_PREFIX), game)
        archive = fetch_file(self._client, bot.bundle_hash, bot=bot.reference)
        program = prepare(archive, bot.bundle_hash, self._sandbox, trusted=bot.trusted, tick=tick)
        return replace(program, name=bot.reference)
