"""Prometheus metrics. The hall's figures are read from Redis at each scrape, not kept here."""

from collections.abc import Callable, Iterator

from prometheus_client import Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from turnhall.bots.messages import FORFEIT_CAUSES
from turnhall.tournaments.results import WALKOVER
from turnhall_services.store import Store
from turnhall_services.store.load import Load, present_load

_BUCKETS_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)

_LOAD_HELP = {
    "running_tournaments": "Tournaments that are running.",
    "queued_games": "Games of running tournaments that wait for a worker.",
    "queued_checks": "Submitted versions that wait for a worker.",
    "queued_tasks": "Tasks in Celery's queue.",
    "live_matches": "Matches that are stored as being in play.",
    "redis_used_bytes": "Memory that Redis uses.",
    "redis_max_bytes": "Redis's maxmemory; 0 if it has none.",
}


def call_timer() -> Callable[[str, float], None]:
    """Return what takes the name of a call and the seconds until its answer."""
    histogram = Histogram(
        "turnhall_call_seconds",
        "From a request to its answer. SubmitMoves is the referee's time for a worker's batch.",
        ["call"],
        buckets=_BUCKETS_S,
    )
    return lambda call, seconds: histogram.labels(call).observe(seconds)


class HallCollector(Collector):
    """Every coordinator gives the same figures."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def describe(self) -> list[Metric]:
        """Without this, registering would scrape."""
        return []

    def collect(self) -> Iterator[Metric]:
        found = []
        with self._store.connection.unless_down():
            found = [*self._counts(), *self._load(), *self._workers()]
        yield GaugeMetricFamily("turnhall_redis_up", "1 if Redis answered.", int(bool(found)))
        yield from found

    def _counts(self) -> Iterator[Metric]:
        counts = self._store.connection.counters()
        yield CounterMetricFamily("turnhall_games", "Games counted.", counts.get("games", 0))
        yield CounterMetricFamily(
            "turnhall_lease_expiries",
            "Leases whose worker stopped answering.",
            counts.get("lease_expiries", 0),
        )
        forfeits = CounterMetricFamily("turnhall_forfeits", "Forfeits.", labels=["cause"])
        for cause in (*FORFEIT_CAUSES, WALKOVER):
            forfeits.add_metric([cause], counts.get(f"forfeits:{cause}", 0))
        yield forfeits

    def _load(self) -> Iterator[Metric]:
        for name, value in zip(Load._fields, present_load(self._store.connection), strict=True):
            yield GaugeMetricFamily(f"turnhall_{name}", _LOAD_HELP[name], value)

    def _workers(self) -> Iterator[Metric]:
        workers, held = self._store.leases.workers(), self._store.leases.held()
        slots = sum(worker.slots for worker in workers)
        yield GaugeMetricFamily("turnhall_workers", "Workers heard from lately.", len(workers))
        yield GaugeMetricFamily("turnhall_slots", "Games that they can play at once.", slots)
        yield GaugeMetricFamily("turnhall_busy_slots", "Slots that hold a lease.", len(held))
