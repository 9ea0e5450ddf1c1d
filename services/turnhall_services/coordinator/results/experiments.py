"""How comparisons and tunings stand. Both are worked out from their results, read once."""

import contextlib
import threading
from collections.abc import Iterator

from msgspec.structs import replace

from turnhall.bots.params import declaration, settings_text, with_settings
from turnhall.errors import Unreachable
from turnhall.ratings.sprt import difference
from turnhall.tournaments.comparison import ComparisonRun
from turnhall.tournaments.tuning import TuningRun
from turnhall.v1 import experiments_pb2 as pb
from turnhall.v1 import tournaments_pb2
from turnhall_services.lookup.schedules import Schedule
from turnhall_services.store import Store
from turnhall_services.store.documents import Version
from turnhall_services.store.lru import LruCache

ExperimentRun = ComparisonRun | TuningRun

_MAX_SAMPLES = 200


class Experiments:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._runs: LruCache[str, tuple[threading.Lock, ExperimentRun]] = LruCache(
            store.connection, 256
        )

    @contextlib.contextmanager
    def of(self, schedule: Schedule) -> Iterator[ExperimentRun]:
        """Up to date, and the caller's alone until the block ends."""
        tournament, run_id = schedule.tournament, self._store.connection.run_id
        lock, run = self._runs.get(tournament.id) or self._runs.put(
            tournament.id, (threading.Lock(), _new_run(schedule))
        )
        with lock:
            for result in self._store.results.since(tournament.id, run.source.results_read):
                run.source.add(result)
            if run_id != self._store.connection.run_id:
                raise Unreachable("Redis has just restarted. Try again.")
            run.catch_up(tournament.plan.stages[0].games)
            yield run

    def add_report(self, schedule: Schedule, to: tournaments_pb2.GetTournamentResponse) -> None:
        tournament = schedule.tournament
        if tournament.is_test and tournament.entrants:
            with self.of(schedule) as run:
                if isinstance(run, ComparisonRun):
                    to.comparison.CopyFrom(_comparison_to_proto(run))
                elif version := tournament.entrants[0].version:
                    to.tuning.CopyFrom(_tuning_to_proto(run, version))


def _new_run(schedule: Schedule) -> ExperimentRun:
    comparison = schedule.tournament.comparison
    return ComparisonRun(comparison) if comparison else TuningRun(schedule.spsa)


def _samples(points: list[tuple[int, float]]) -> list[pb.Sample]:
    """Thinned from the last, which is always among them."""
    kept = points[:: -(len(points) // _MAX_SAMPLES + 1)][::-1]
    return [pb.Sample(games=games, value=value) for games, value in kept]


def _comparison_to_proto(run: ComparisonRun) -> pb.ComparisonReport:
    lead, judged = difference(run.pairs, run.distinct_pairs), run.judgement
    losses, draws, wins = run.games
    return pb.ComparisonReport(
        verdict=judged.verdict,
        wins=wins,
        draws=draws,
        losses=losses,
        pairs=run.pairs,
        distinct_pairs=run.distinct_pairs,
        elo=lead.elo,
        elo_error=lead.error,
        likelihood_of_superiority=lead.likelihood_of_superiority,
        margin=run.margins.mean,
        margin_error=run.margins.error(run.distinct_pairs),
        llr=judged.llr,
        llr_lower=judged.lower,
        llr_upper=judged.upper,
        llr_history=_samples([(0, 0.0), *run.looks]),
        new_forfeits=run.forfeits[0],
        old_forfeits=run.forfeits[1],
    )


def _tuning_to_proto(run: TuningRun, version: Version) -> pb.TuningReport:
    spsa, tuned = run.spsa, run.tuned()
    games = [2 * min(batch * spsa.batch_pairs, spsa.pairs) for batch in range(len(run.path))]
    settings = settings_text(version.values | tuned)
    report = pb.TuningReport(games=games[-1], tuned_bot=with_settings(version.reference, settings))
    for axis, path in zip(spsa.axes, zip(*run.path, strict=True), strict=True):
        value = tuned[axis.name]
        report.params.add(
            name=axis.name,
            integer=axis.is_whole,
            min=axis.least,
            max=axis.most,
            start=path[0],
            value=float(value),
            history=_samples(list(zip(games, path, strict=True))),
            declaration=declaration(axis.name, replace(version.params[axis.name], default=value)),
        )
    return report
