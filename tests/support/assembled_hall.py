"""A hall whose servers run in the test's process, with its clock and timings passed in.

Redis, its Lua and gRPC are real, and so are the workers and their bots.
"""

import asyncio
import contextlib
import functools
import logging
import threading
import time

import grpc

from tests.support.hall import Hall
from turnhall_services.server.assembly import ServerSettings, serving
from turnhall_services.store import Store, keys
from turnhall_services.store.timings import Timings

# The lease is long, so that a busy machine costs no test its lease. See `expire_lease`.
TIMINGS = {"lease_ms": 60_000, "sweep_s": 0.1, "progress_s": 0.1, "probe_s": 0.5}


class AssembledHall(Hall):
    """Its servers read their limits from the test's own environment."""

    skipped_ms = 0

    def now_ms(self):
        return time.time_ns() // 1_000_000 + self.skipped_ms

    @contextlib.contextmanager
    def later(self, seconds):
        """Put the hall's clock forward for a block."""
        self.skipped_ms += seconds * 1000
        try:
            yield
        finally:
            self.skipped_ms -= seconds * 1000

    def expire_lease(self, lease):
        """Leases go by Redis's clock, which can't be put forward."""
        assert self.store.connection.redis.zadd(keys.LEASES, {lease: 1}, xx=True, ch=True)

    @contextlib.contextmanager
    def serving(self, timings):
        """Each role has a store and an address of its own, as on a cluster."""
        places = {"redis_url": self.redis_url, "files_url": self.environment["TURNHALL_FILES"]}
        tokens = {"admin": self.admin_token, "worker": self.worker_token, "web": self.web_token}
        coordinator = {
            "coordinator": True,
            "referee_address": self.referee_address,
            "tokens": tokens,
        }
        servers = contextlib.AsyncExitStack()
        try:
            for address, role in (
                (self.referee_address, {"referee": True}),
                (self.address, coordinator),
            ):
                self.store = Store(**places, clock=self.now_ms, timings=timings)
                self.store.connection.await_ready(60)
                self.store.files.check()
                settings = ServerSettings(**places, listen=[address], **role)
                run_on_loop(servers.enter_async_context(serving(self.store, settings)))
            yield
        finally:
            run_on_loop(servers.aclose())


@contextlib.contextmanager
def assembled_hall(folder, redis, *, workers=2, timings=None, **settings):
    """`redis` is the fixture `shared_redis`. `settings` are variables for the hall's processes."""
    with redis.database() as url:
        hall = AssembledHall(folder, url, **settings)
        with _logging_to(hall.log), hall.serving(Timings(**TIMINGS | (timings or {}))):
            try:
                if workers:
                    hall.worker = hall.start("worker", "--workers", workers)
                yield hall
            finally:
                hall.stop()
    hall.assert_no_bug_was_logged()


@functools.cache
def _loop():
    """One for all halls and tests, since gRPC's asyncio side is not made for several."""
    loop = asyncio.new_event_loop()
    # Or collecting the last hall's server, on any thread, would close a socket that the loop reads.
    loop.call_soon(grpc.aio.init_grpc_aio)
    threading.Thread(target=loop.run_forever, name="halls", daemon=True).start()
    return loop


def run_on_loop(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, _loop()).result(120)


@contextlib.contextmanager
def _logging_to(path):
    handler = logging.FileHandler(path, encoding="utf-8")
    # What the test's own thread logs is not the hall's.
    handler.addFilter(lambda record: record.thread != threading.main_thread().ident)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        handler.close()
