"""A hall whose roles are separate processes, as on a cluster. Most tests use `assembled_hall`."""

import contextlib
import secrets
import subprocess

from tests.support.processes import (
    free_port,
    is_listening,
    kill_tree,
    run_cli,
    start_command,
    wait_for,
)
from tests.support.redis_server import redis_url
from turnhall.client import HallClient
from turnhall.v1 import accounts_pb2, records_pb2
from turnhall.v1 import tournaments_pb2 as pb


class Hall:
    def __init__(self, folder, redis_url, **settings):
        self.folder = folder
        self.redis_url = redis_url
        self.address = f"127.0.0.1:{free_port()}"
        self.referee_address = f"127.0.0.1:{free_port()}"
        self.admin_token, self.worker_token, self.web_token = (
            secrets.token_hex(16) for _ in range(3)
        )
        self.environment = {
            "TURNHALL_REDIS_URL": redis_url,
            "TURNHALL_FILES": str(folder / "files"),
            "TURNHALL_SERVER": self.address,
            "TURNHALL_REFEREE": self.referee_address,
            "TURNHALL_ADMIN_TOKEN": self.admin_token,
            "TURNHALL_WORKER_TOKEN": self.worker_token,
            "TURNHALL_WEB_TOKEN": self.web_token,
            # Tests run side by side, and a pinned worker can't leave a busy core.
            "TURNHALL_NO_PIN": "1",
            **settings,
        }
        self.log = folder / "hall.log"
        self._processes = []
        self._client = HallClient(self.address, referee=self.referee_address, patience_s=20)

    def start(self, role, *arguments, real=False, **settings):
        with self.log.open("ab") as log:
            process = start_command(
                role,
                *arguments,
                env=self.environment | settings,
                real=real,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._processes.append(process)
        return process

    def start_servers(self):
        self.coordinator = self.start("coordinator", "--grpc", self.address)
        self.referee = self.start("referee", "--grpc", self.referee_address)
        self.await_listening(self.coordinator, self.address)
        self.await_listening(self.referee, self.referee_address)

    def await_listening(self, process, address):
        wait_for(lambda: process.poll() is not None or is_listening(address), address)
        assert process.poll() is None, self.log.read_text()

    def stop(self):
        self._client.close()
        for process in self._processes:
            kill_tree(process)

    def assert_no_bug_was_logged(self):
        """The servers log a bug of theirs even where no test's assertion met it."""
        assert "Traceback" not in self.log.read_text(), self.log.read_text()[-8000:]

    def client(self, token=None):
        """The admin's by default; "" is nobody's."""
        return self._client.as_user(self.admin_token if token is None else token)

    def add_user(self, name, role="author"):
        user = accounts_pb2.User(name=name, role=f"ROLE_{role.upper()}")
        return self.client().accounts.AddUsers(accounts_pb2.AddUsersRequest(users=[user])).tokens[0]

    def cli(self, *arguments, token=None, env=None, **options):
        """Run a command against this hall. See `run_cli`."""
        token = self.admin_token if token is None else token
        own = {"TURNHALL_SERVER": self.address, "TURNHALL_TOKEN": token}
        return run_cli(*arguments, env=own | (env or {}), **options)

    def create(
        self,
        bots=("house:random", "house:greedy"),
        game="dots",
        options="",
        format="round-robin",
        games=2,
        seed="",
        start=True,
        stages=None,
        **settings,
    ):
        """Create a tournament, and return its id. `options` is the ruleset's JSON."""
        request = pb.CreateTournamentRequest(
            settings=pb.TournamentSettings(
                name=settings.pop("name", "cup"),
                ruleset=records_pb2.Ruleset(name=game, options_json=options),
                stages=stages or [pb.Stage(format=format, games=games)],
                **settings,
            ),
            entries=[pb.Entry(bot=bot) for bot in bots],
            seed=seed,
            start=start,
        )
        return self.client().tournaments.CreateTournament(request).tournament.id

    def tournament(self, tournament_id):
        request = pb.GetTournamentRequest(tournament_id=tournament_id)
        return self.client().tournaments.GetTournament(request)

    def change(self, tournament_id, change):
        request = pb.ChangeTournamentRequest(
            tournament_id=tournament_id, change=f"CHANGE_{change.upper()}"
        )
        return self.client().tournaments.ChangeTournament(request).tournament

    def finish(self, tournament_id, seconds=180):
        """Wait for a tournament's end, and return it with its standings."""
        request = pb.WatchTournamentRequest(tournament_id=tournament_id)
        for update in self.client().tournaments.WatchTournament(request, timeout=seconds):
            assert not update.tournament.error, update.tournament.error
        return self.tournament(tournament_id)

    def exported(self, tournament_id):
        """Every counted match, with its record."""
        request = pb.ExportMatchesRequest(tournament_id=tournament_id, with_records=True)
        replies = self.client().tournaments.ExportMatches(request, timeout=180)
        return [match for reply in replies for match in reply.matches]


@contextlib.contextmanager
def running_hall(folder, *, workers=2, **settings):
    """`settings` are environment variables. With `workers=0`, the test does a worker's part."""
    with redis_url(folder / "redis") as url:
        hall = Hall(folder, url, **settings)
        try:
            if workers:
                hall.worker = hall.start("worker", "--workers", workers)
            hall.start_servers()
            yield hall
        finally:
            hall.stop()
    hall.assert_no_bug_was_logged()
