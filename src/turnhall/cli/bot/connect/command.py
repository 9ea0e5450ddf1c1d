"""`turnhall bot connect`: play a hall's games from the author's own machine.

`program` finds how to start the bot, `slots` talks to the hall, and
`player` to one process.
"""

import contextlib
import os
import tempfile
import threading
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.bots.manifest import NOT_IN_BOT_NAMES
from turnhall.bots.params import declared_json, split_settings
from turnhall.cli.bot.connect.program import own_limits, prepare_in_place
from turnhall.cli.bot.connect.slots import Slots
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import (
    BotNameOption,
    ContestOption,
    DataOption,
    JsonFlag,
    ServerOption,
    clean_argument,
)
from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.cli.common.versions import version_json
from turnhall.client.calls import get_caller
from turnhall.files.names import clean_name
from turnhall.gamekit import Json
from turnhall.v1 import bots_pb2, records_pb2


def bot_connect(
    path: Annotated[
        str,
        Argument(
            metavar="PATH", help="A source file, an executable or a folder, with any parameters."
        ),
    ],
    name: BotNameOption = None,
    contest: ContestOption = "",
    parallel: Annotated[
        int, Option(min=1, max=64, metavar="N", help="Games at once, each with its own process.")
    ] = 1,
    tag: Annotated[
        str | None,
        Option(metavar="TEXT", help="A new one makes a new version. Default: a hash of the code."),
    ] = None,
    python: Annotated[
        str | None,
        Option(metavar="PROGRAM", help="Default: the activated environment's, or Turnhall's."),
    ] = None,
    start_time_ms: Annotated[
        int, Option(min=1, max=3_600_000, metavar="MS", help="How long the bot may take to start.")
    ] = 60_000,
    logs: Annotated[bool, Option("--logs", help="Show the bot's log of each game.")] = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Play a bot's games from this machine, until Ctrl-C. Its files and logs stay here.

    It runs in its own folder, with your rights and your environment, and has no memory limit.
    """
    with (
        tempfile.TemporaryDirectory(prefix="turnhall-connect-") as scratch,
        open_hall(server, data, plays=True) as client,
    ):
        # Before a slow build or start, so that a missing login is told at once.
        get_caller(client)
        path, settings = split_settings(path, os.path.exists)
        bot = prepare_in_place(Path(path), settings, python, Path(scratch))
        name = bot.manifest.name if name is None else name
        request = bots_pb2.RegisterRemoteBotRequest(
            name=clean_name(name, "a bot's name", forbidden=NOT_IN_BOT_NAMES),
            games=bot.manifest.games,
            placements=bot.manifest.placements,
            redemptions=bot.manifest.redemptions,
            params_json=(bot.manifest.params and declared_json(bot.manifest.params)) or "",
            fingerprint=clean_argument(tag or bot.tag),
            contest=clean_argument(contest),
        )
        reporter = _Reporter(as_json, logs)
        with contextlib.closing(Slots(client, bot, own_limits(start_time_ms), reporter)) as slots:
            slots.open(parallel)
            registration = client.bots.RegisterRemoteBot(request)
            reference = registration.version.reference
            try:
                reporter.connected(registration.version, parallel)
                slots.play(registration)
            except KeyboardInterrupt:
                notice(f"{reference} is disconnected. A game that waits for it will soon be lost.")


class _Reporter:
    """With `as_json`, a line of JSON for each event. The slots call it from their threads."""

    def __init__(self, as_json: bool, logs: bool) -> None:
        self._as_json = as_json
        self._shows_logs = logs
        self._is_lost = False
        self._lock = threading.Lock()

    def connected(self, version: bots_pb2.BotVersion, parallel: int) -> None:
        self._tell(
            {"event": "connected"} | version_json(version),
            f"{version.reference} is connected, for {counted(parallel, 'game')} at once. "
            "Enter it in a tournament, and leave this running. Ctrl-C disconnects it.",
        )

    def lost(self, problem: str) -> None:
        with self._lock:
            if not self._is_lost:
                notice(f"Reconnecting: {problem}")
            self._is_lost = True

    def back(self) -> None:
        with self._lock:
            if self._is_lost:
                notice("Connected again.")
            self._is_lost = False

    def logged(self, match: str, log: bytes) -> None:
        if self._shows_logs:
            with self._lock:
                notice(f"Its log of {match}:\n{log.decode(errors='replace').rstrip()}")

    def forfeited(self, match: str, ruling: records_pb2.Ruling, detail: str) -> None:
        event = {"event": "forfeit", "match": match, "forfeit": ruling.forfeit}
        self._tell(
            event | {"forfeit_move": ruling.number, "detail": detail},
            f"{match}: it forfeits at move {ruling.number} ({ruling.forfeit}): {detail}",
        )

    def ended(self, match: str, seat: int, end: Json | None) -> None:
        if end is None:
            self._tell({"event": "cancelled", "match": match}, f"{match}: cancelled")
            return
        scores, winners = end["scores"], end["winners"]
        result = "loss" if seat not in winners else "win" if len(winners) == 1 else "draw"
        own_first = " : ".join(map(str, [scores[seat], *scores[:seat], *scores[seat + 1 :]]))
        self._tell(
            {"event": "end", "match": match, "seat": seat, "result": result, "scores": scores},
            f"{match}: {result}, {own_first}",
        )

    def _tell(self, event: Json, text: str) -> None:
        with self._lock:
            if self._as_json:
                print_json(event)
            else:
                say(text)
