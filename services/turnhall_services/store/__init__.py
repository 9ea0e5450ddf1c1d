"""All that a hall keeps. This is the only code that knows Redis keys; see `keys` for the map."""

from turnhall_services.store import keys
from turnhall_services.store.accounts import Accounts
from turnhall_services.store.archive import Archive
from turnhall_services.store.audit import AuditLog
from turnhall_services.store.blocks import Blocks
from turnhall_services.store.bots import Bots
from turnhall_services.store.connection import Connection
from turnhall_services.store.contests import Contests
from turnhall_services.store.corrections import Corrections
from turnhall_services.store.files import Files
from turnhall_services.store.friendlies import Friendlies
from turnhall_services.store.leaderboards import Leaderboards
from turnhall_services.store.leases import Leases
from turnhall_services.store.lines import Lines
from turnhall_services.store.matches import Matches
from turnhall_services.store.name_changes import NameChanges
from turnhall_services.store.remote import RemoteTurns
from turnhall_services.store.results import Results
from turnhall_services.store.segments import Segments
from turnhall_services.store.signals import Signals
from turnhall_services.store.storage import Storage
from turnhall_services.store.timings import EpochClock, Timings, now_ms
from turnhall_services.store.tournaments import Tournaments
from turnhall_services.store.views import Views


class Store:
    def __init__(
        self,
        redis_url: str,
        files_url: str,
        clock: EpochClock = now_ms,
        timings: Timings | None = None,
    ) -> None:
        self.now_ms = clock
        self.timings = timings or Timings()
        self.connection = connection = Connection(redis_url)
        self.files = Files(files_url)
        segments = Segments(connection, self.files)
        self.accounts = Accounts(connection, clock)
        self.audit = AuditLog(connection, clock)
        self.blocks = Blocks(connection, clock, segments)
        self.bots = Bots(connection, clock)
        self.friendlies = Friendlies(connection)
        self.leaderboards = Leaderboards(connection)
        self.leases = Leases(connection, clock, self.timings)
        self.lines = Lines(connection, self.leases.workers)
        self.matches = Matches(connection, clock, segments)
        self.remote = RemoteTurns(connection, clock)
        self.results = Results(connection, segments)
        self.archive = Archive(connection, self.files, segments, self.results)
        self.signals = Signals(connection)
        self.storage = Storage(connection, clock, self.files)
        self.name_changes = NameChanges(connection, self.bots, self.storage)
        self.tournaments = Tournaments(connection, clock)
        self.contests = Contests(connection, self.tournaments)
        self.corrections = Corrections(connection, clock, self.files, self.tournaments)
        self.views = Views(connection)

    def why_unwritable(self) -> str:
        """Try a small write to Redis and to the file store. Empty if both take it."""
        try:
            self.connection.redis.set(keys.PROBE, 1, px=1)
        except Exception as error:
            if outage := self.connection.explain(error):
                return outage
            raise
        return self.files.why_unwritable()
