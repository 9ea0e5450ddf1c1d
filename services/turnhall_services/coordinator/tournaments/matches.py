"""Lists and exports of finished matches."""

from array import array
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import dropwhile, groupby, islice
from typing import NamedTuple

from turnhall.errors import InputError
from turnhall.tournaments.results import WALKOVER, Result
from turnhall.v1 import records_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.results.repeats import match_id_of
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.lookup.schedules import Schedule, Schedules
from turnhall_services.lookup.to_proto import record_to_proto, summary_to_proto
from turnhall_services.lookup.versions import NamedBot, find_player
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.paging import offset, page_size
from turnhall_services.store import Store
from turnhall_services.store.documents import Version

# Bounds one call's work where few matches pass the filter.
_MAX_SCANNED = 10_000
_SCAN_STEP = 500
_SCAN_COST_OF_SOURCE = 100
_EXPORT_STEP = 200

_Request = pb.ListMatchesRequest | pb.ExportMatchesRequest


class _Source(NamedTuple):
    """A list of results: a tournament's, or one entrant's."""

    schedule: Schedule
    entrant: int | None
    place: int = 0
    """Among the sources of its tournament."""
    rivals: Set[int] | None = None
    """If given, one of these entrants must have played too."""

    def has(self, result: Result) -> bool:
        is_own = self.entrant is None or self.entrant in result.seats
        return is_own and not (self.rivals is not None and self.rivals.isdisjoint(result.seats))


def list_matches(
    store: Store, schedules: Schedules, request: pb.ListMatchesRequest, caller: Caller
) -> pb.ListMatchesResponse:
    """A page token is "PLACE.STOP.TOURNAMENT": where to go on, backwards, in which list."""
    size, forfeits_only = page_size(request), request.forfeits_only
    passes = _filter(request)
    first_place, _, rest = (request.page_token or "0.").partition(".")
    first_stop, _, first_id = rest.partition(".")
    response, scanned = pb.ListMatchesResponse(), 0
    sources = _sources(store, schedules, request, caller, first_id)
    for schedule, entrant, place, rivals in islice(sources, offset(first_place), None):
        tournament_id = schedule.tournament.id
        stop = store.results.count(tournament_id, entrant)
        if rivals is not None and not rivals:
            stop = 0
        if first_stop:
            stop, first_stop = min(stop, offset(first_stop)), ""
        if scanned >= _MAX_SCANNED:
            response.next_page_token = f"{place}.{stop}.{tournament_id}"
            return response
        listed_before = len(response.matches)
        while stop > 0:
            step = _SCAN_STEP if scanned else size + 1
            first, results, is_archived = store.results.last_piece(
                tournament_id, max(0, stop - step), stop, entrant, forfeits_only=forfeits_only
            )
            stop, listed = first + len(results), len(response.matches)
            schedule.latest()
            corrected = schedule.corrected
            for result in reversed(results):
                is_wanted = passes(result) and not (rivals and rivals.isdisjoint(result.seats))
                is_wanted = is_wanted and corrected.counts(result) != request.uncounted
                if (is_wanted and len(response.matches) == size) or scanned >= _MAX_SCANNED:
                    response.next_page_token = f"{place}.{stop}.{tournament_id}"
                    return response
                if is_wanted:
                    response.matches.append(summary_of(store, schedule, result))
                stop, scanned = stop - 1, scanned + 1
            # A file read in vain is costly, however few of the entrant's games it has.
            if is_archived and len(response.matches) == listed:
                scanned += max(0, _SCAN_STEP - len(results))
        if len(response.matches) == listed_before:
            scanned += _SCAN_COST_OF_SOURCE
    return response


def _filter(request: _Request) -> Callable[[Result], bool]:
    """The request is read once, since a message's fields are slow to read for each result."""
    wanted, forfeits_only = set(request.entrants), request.forfeits_only
    pairing = request.pairing if request.HasField("pairing") else None
    rated_only = bool(request.rated_under)
    return lambda result: (
        (result.has_forfeit or not forfeits_only)
        and wanted.issubset(result.seats)
        and pairing in (None, result.pairing)
        and not (rated_only and WALKOVER in result.forfeits)
    )


def _sources(
    store: Store,
    schedules: Schedules,
    request: _Request,
    caller: Caller,
    first_id: str,
) -> Iterator[_Source]:
    """Newest first, from the tournament `first_id` on."""
    if not (request.tournament_id or request.bot):
        raise InputError("name a tournament or a bot.")
    if (request.rival or request.rated_under) and not request.bot:
        raise InputError("rival and rated_under need a bot.")
    if request.HasField("pairing") and not request.tournament_id:
        raise InputError("a pairing needs its tournament.")
    named = schedules.named(request.tournament_id, caller) if request.tournament_id else None
    if named and not request.bot:
        yield _Source(named, request.entrants[0] if request.entrants else None)
        return
    bot = find_player(store, request.bot, caller, has_played=True)
    rival = find_player(store, request.rival, caller, has_played=True) if request.rival else None
    played = iter([named.tournament.id]) if named else store.tournaments.of_bot(bot.versions[0].bot)
    played = dropwhile(lambda each: first_id not in ("", each), played)
    if request.rated_under:
        played = filter(
            set(store.leaderboards.tournaments(request.rated_under)).__contains__, played
        )
    for schedule in map(schedules.get, played):
        if schedule and schedule.is_visible_to(caller):
            rivals = set(_entrants_of(rival, schedule)) if rival else None
            for place, entrant in enumerate(reversed(_entrants_of(bot, schedule))):
                others = None if rivals is None else rivals - {entrant}
                if request.rated_under:
                    # A version's games against itself are not rated.
                    others = _other_versions(schedule, entrant, others)
                yield _Source(schedule, entrant, place, others)


def _other_versions(schedule: Schedule, own: int, among: Set[int] | None) -> set[int]:
    versions = [each.version and each.version.player for each in schedule.tournament.entrants]
    candidates = range(len(versions)) if among is None else among
    return {index for index in candidates if versions[index] != versions[own]}


def _entrants_of(bot: NamedBot, schedule: Schedule) -> list[int]:
    references = {version.reference for version in ([bot.pinned] if bot.pinned else bot.versions)}
    return [
        index
        for index, entrant in enumerate(schedule.tournament.entrants)
        if entrant.version and entrant.version.reference in references
        if not bot.settings or _has_settings(entrant.version, bot.settings)
    ]


def _has_settings(version: Version, settings: str) -> bool:
    """By their text alone: parsing them would let a stranger find out the bot's defaults."""
    return sorted(settings.split(",")) == sorted(version.settings.split(","))


def summary_of(store: Store, schedule: Schedule, result: Result) -> records_pb2.MatchSummary:
    match_id = match_id_of(schedule.tournament, result)
    summary = summary_to_proto(schedule, match_id, result.seats, result.scores)
    summary.ranks.extend(result.ranks)
    summary.forfeits.extend(result.forfeits)
    if set(result.forfeits) == {WALKOVER}:
        [log] = store.matches.records(schedule.tournament, [match_id])
        summary.cancelled = log is not None and log.is_cancelled
    return summary


def export_matches(
    store: Store, schedules: Schedules, request: pb.ExportMatchesRequest, caller: Caller
) -> Iterator[pb.ExportMatchesResponse]:
    """Results are stored in the order counted, so only their places are sorted in memory."""
    passes, sources = _filter(request), _sources(store, schedules, request, caller, "")
    for schedule, own in groupby(sources, lambda source: source.schedule):
        tournament_id, counts, wanted = schedule.tournament.id, schedule.corrected.counts, list(own)
        results = enumerate(store.results.since(tournament_id, 0))
        chosen = (
            result.number << 32 | place
            for place, result in results
            if counts(result) and passes(result) and any(each.has(result) for each in wanted)
        )
        order = array("Q", sorted(chosen))
        for start in range(0, len(order), _EXPORT_STEP):
            places = [key & 0xFFFFFFFF for key in order[start : start + _EXPORT_STEP]]
            found = store.results.at(tournament_id, places)
            yield _exported(store, schedule, found, caller, with_records=request.with_records)


def _exported(
    store: Store,
    schedule: Schedule,
    results: Sequence[Result],
    caller: Caller,
    *,
    with_records: bool,
) -> pb.ExportMatchesResponse:
    tournament, response = schedule.latest(), pb.ExportMatchesResponse()
    ids = [match_id_of(schedule.tournament, result) for result in results]
    logs = store.matches.records(tournament, ids) if with_records else [None] * len(ids)
    for result, match_id, log in zip(results, ids, logs, strict=True):
        exported = response.matches.add(summary=summary_of(store, schedule, result))
        if log and (fixture := Fixture(schedule, match_id)).is_deal_over(store, is_finished=True):
            exported.record.CopyFrom(record_to_proto(fixture, log, caller))
    return response
