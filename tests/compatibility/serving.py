"""A hall run by `turnhall serve`, and reached only as a user's program could reach it."""

import contextlib
import json
import subprocess
import tarfile

from google.protobuf import json_format, message_factory

from tests.support.calls import every_call
from tests.support.processes import (
    free_port,
    is_listening,
    kill_tree,
    run_cli,
    start_command,
    wait_for,
)
from turnhall.client import HallClient

# So that nothing in a stored hall expires, in whatever year it is opened.
KEEP_EVERYTHING = {
    f"TURNHALL_LIMIT_{name}_DAYS": "36500"
    for name in (
        "LOG",
        "IDLE_MATCH",
        "FRIENDLY",
        "ARCHIVE",
        "EXPERIMENT",
        "SESSION",
        "PASSWORD_LINK",
    )
}
# Nobody runs out of time, however busy the machine is.
PATIENT = {"clock": {"move_time_ms": 60_000}, "start_time_ms": 60_000}

_CALLS = {call.name: call for call in every_call()}
_STUBS = {
    "AccountService": "accounts",
    "BotService": "bots",
    "ContestService": "contests",
    "JuryService": "jury",
    "LeaderboardService": "leaderboards",
    "RefereeService": "referee",
    "SignInService": "sign_in",
    "TournamentService": "tournaments",
}


def ruleset(name, **options):
    return {"name": name, "options_json": json.dumps(options)}


class ServedHall:
    def __init__(self, data):
        self.data = data
        self.address, self.http, self.metrics = (f"127.0.0.1:{free_port()}" for _ in range(3))
        self.client = HallClient(self.address, patience_s=20)

    @property
    def admin_token(self):
        return (self.data / "token").read_text().strip()

    def login(self, token=None):
        token = self.admin_token if token is None else token
        return {"TURNHALL_SERVER": self.address, "TURNHALL_TOKEN": token}

    def cli(self, *arguments, token=None, env=None, **options):
        return run_cli(*arguments, env=self.login(token) | (env or {}), **options)

    def call(self, name, token=None, /, **fields):
        """A gRPC call, with dicts for messages. It is the admin's by default; "" is nobody's."""
        call = _CALLS[name]
        client = self.client.as_user(self.admin_token if token is None else token)
        send = getattr(getattr(client, _STUBS[call.containing_service.name]), name)
        request = json_format.ParseDict(fields, message_factory.GetMessageClass(call.input_type)())
        reply = send(iter([request]) if call.client_streaming else request, timeout=120)
        return [*map(_as_dict, reply)] if call.server_streaming else _as_dict(reply)

    def add_user(self, name, role="AUTHOR"):
        return self.call("AddUsers", users=[{"name": name, "role": f"ROLE_{role}"}])["tokens"][0]

    def create(self, name, rules, bots, stages, token=None, settings=None, **request):
        """Create a tournament, and return its id. A bot is a reference or an `Entry`."""
        settings = {"name": name, "ruleset": rules, "stages": stages, **PATIENT, **(settings or {})}
        entries = [{"bot": bot} if isinstance(bot, str) else bot for bot in bots]
        made = self.call("CreateTournament", token, settings=settings, entries=entries, **request)
        return made["tournament"]["id"]

    def change(self, cup, change):
        self.call("ChangeTournament", tournament_id=cup, change=f"CHANGE_{change}")

    def tournament(self, cup):
        return self.call("GetTournament", tournament_id=cup)["tournament"]

    def outcome(self, cup):
        """Wait for its end. Then all about it that doesn't depend on its id or on time."""
        last = self.call("WatchTournament", tournament_id=cup)[-1]["tournament"]
        assert (last["state"], last["error"]) == ("TOURNAMENT_STATE_FINISHED", "")
        standings = self.call("GetTournament", tournament_id=cup)["standings"]
        assert not any(row["forfeits"] for row in standings["rows"])
        rows = [
            [r["player"]["name"], r["played"], r["wins"], r["draws"], round(r["rating"]["rating"])]
            for r in standings["rows"]
        ]
        games = {}
        for reply in self.call("ExportMatches", tournament_id=cup, with_records=True):
            for match in reply["matches"]:
                moves = [move["move"] for move in match["record"]["moves"]]
                games[str(match["summary"]["number"])] = [match["record"]["players"], moves]
        return [rows, standings["distinct_games"], games]


def _as_dict(message):
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


@contextlib.contextmanager
def serving(data, **settings):
    """`settings` are environment variables."""
    hall, log = ServedHall(data), data.with_suffix(".log")
    ports = ("--grpc", hall.address, "--http", hall.http, "--metrics", hall.metrics)
    with log.open("wb") as output:
        process = start_command(
            *("serve", "--data", data, "--workers", "1", *ports),
            env=KEEP_EVERYTHING | {"TURNHALL_NO_PIN": "1"} | settings,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        wait_for(lambda: process.poll() is not None or is_listening(hall.address), "the hall")
        assert process.poll() is None, log.read_text()
        yield hall
    finally:
        hall.client.close()
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(30)
        kill_tree(process)
    assert "Traceback" not in log.read_text(), log.read_text()[-8000:]


def unpack_data_folder(archive_path, data):
    with tarfile.open(archive_path) as archive:
        # Python before 3.11.4, such as Debian 12's, has no filters.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(data)
