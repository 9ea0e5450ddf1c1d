"""JuryService."""

import contextlib
import secrets
from itertools import islice

from turnhall.errors import InputError, Unreachable
from turnhall.files.names import composed, printable
from turnhall.tournaments.corrections import MAX_REASON_CHARACTERS, Kind
from turnhall.tournaments.scoring import Row
from turnhall.tournaments.standings import standings
from turnhall.v1 import jury_pb2 as pb
from turnhall.v1.jury_pb2_grpc import JuryServiceServicer
from turnhall_services.coordinator.jury import edits, games
from turnhall_services.coordinator.jury.games import Effects
from turnhall_services.coordinator.results.leaderboards import Leaderboards, ranked
from turnhall_services.coordinator.results.repeats import pair_keys, tables_in
from turnhall_services.coordinator.results.tallies import Snapshot, Tallies
from turnhall_services.coordinator.tournaments import lifecycle
from turnhall_services.coordinator.tournaments.audit import audited
from turnhall_services.coordinator.tournaments.director import Director
from turnhall_services.coordinator.tournaments.drafts import Draft
from turnhall_services.coordinator.tournaments.entries import publish_entries
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.to_proto import player_to_proto
from turnhall_services.rpc.access import Caller, current_caller
from turnhall_services.rpc.errors import NotAllowed, OverLimit, WrongState, about
from turnhall_services.store import Store, keys
from turnhall_services.store.documents import Entrant, Tournament

# A match's id has room for four digits of a correction's number, and the director adds some.
MAX_CORRECTIONS = 1000
# A quick knockout can open new pairings between the read and the write.
_TRIES = 20

Request = pb.CorrectTournamentRequest


class JuryService(JuryServiceServicer):
    def __init__(
        self,
        store: Store,
        schedules: Schedules,
        tallies: Tallies,
        boards: Leaderboards,
        director: Director,
    ) -> None:
        self._store = store
        self._schedules = schedules
        self._tallies = tallies
        self._boards = boards
        self._director = director

    def CorrectTournament(self, request: Request, _: object) -> Effects:
        caller = current_caller()
        schedule = self._schedules.named(request.tournament_id, caller)
        if not caller.manages(schedule.tournament.contest):
            raise NotAllowed("only an organizer corrects a tournament.")
        with about("reason"):
            reason = _clean_reason(request.reason)
        key = keys.digest(caller.scoped("request_id", request.request_id) or secrets.token_hex(16))
        effects = Effects(changed=True)
        for _attempt in range(_TRIES):
            if request.HasField("delete") and schedule.is_gone:
                # Redis did it, and its reply was lost.
                break
            draft = Draft(self._store, self._tallies, schedule, caller.name, reason, key)
            if any(each.request == key for each in draft.tournament.corrections):
                break
            effects = self._draw_up(draft, request, caller)
            if request.dry_run or not effects.changed or self._commit(draft, request):
                break
            schedule.latest()
        else:
            raise Unreachable(
                f"{schedule.tournament.name} keeps moving on. Pause it, and try again."
            )
        effects.tournament_id = schedule.tournament.id
        effects.tournament_name = schedule.latest().name
        return effects

    def _draw_up(self, draft: Draft, request: Request, caller: Caller) -> Effects:
        kind, dependents = request.WhichOneof("correction"), request.dependents
        if kind == "delete":
            return self._deletion(draft)
        if draft.tournament.is_test and kind != "edit":
            raise WrongState(f"{draft.tournament.name} is an experiment, which has no jury.")
        if len(draft.tournament.corrections) >= MAX_CORRECTIONS:
            raise OverLimit(f"a tournament takes at most {MAX_CORRECTIONS:,} corrections.")
        if kind == "edit":
            rulesets = self._schedules.rulesets
            effects = edits.edit(draft, rulesets, request.edit, caller, dry_run=request.dry_run)
        elif kind in ("disqualify", "reinstate"):
            bot, is_out = getattr(request, kind), kind == "disqualify"
            effects = games.set_disqualified(draft, bot, is_out=is_out, dependents=dependents)
        elif kind == "replay":
            effects = games.replay(draft, request.replay, dependents=dependents)
        elif kind == "finish":
            effects = _finish(draft)
        else:
            raise InputError("say which correction to make.")
        effects.changed = bool(draft.audit)
        if draft.tournament.edition != draft.before.tournament.edition:
            effects.rows.extend(_row_changes(draft.before, draft.after()))
        return effects

    def _commit(self, draft: Draft, request: Request) -> bool:
        store, tournament = self._store, draft.tournament
        if request.HasField("delete"):
            detail = ": ".join(filter(None, (f"{tournament.name} ({tournament.id})", draft.reason)))
            [entry] = audited(draft.user, "delete tournament", detail)
            if not store.corrections.delete(tournament, entry, _all_pair_keys(draft)):
                return False
            # If the file store is down, the tidier removes them later.
            with contextlib.suppress(Unreachable):
                store.corrections.remove_deleted_files()
            return True
        before = draft.before.tournament
        if tournament.ruleset != before.ruleset:
            store.storage.hold(tournament)
        if not draft.commit():
            return False
        if (tournament.entries, tournament.entrants_only) != (before.entries, before.entrants_only):
            publish_entries(store, tournament, draft.user)
        self._director.advance(tournament.id)
        self._director.wind_up(tournament)
        return True

    def _deletion(self, draft: Draft) -> Effects:
        tournament, corrected = draft.tournament, draft.tournament.corrected()
        if not tournament.state.is_over:
            raise WrongState(f"{tournament.name} has not ended. Cancel it first, or let it finish.")
        effects = Effects(changed=True)
        counted = filter(corrected.counts, self._store.results.since(tournament.id, 0))
        games.list_games(draft, effects, list(islice(counted, games.MAX_LISTED)))
        effects.games = draft.before.tally.games
        if tournament.is_public_and_rated:
            effects.rows.extend(self._leaderboard_changes(tournament, _all_pair_keys(draft)))
        return effects

    def _leaderboard_changes(self, tournament: Tournament, doubted: set[int]) -> list[pb.RowChange]:
        ruleset_id = tournament.ruleset.id
        rated_games = self._store.leaderboards.rated_games().get(ruleset_id, 0)
        before = self._boards.get(ruleset_id, rated_games, fresh=True).rows
        after = {
            row.version.player: (rank, row.points)
            for rank, row in ranked(self._boards.without(tournament, doubted))
        }
        changes = []
        for rank, row in ranked(before):
            if (left := after.get(row.version.player, (0, 0.0))) != (rank, row.points):
                player = Entrant(row.version.player, row.version)
                changes.append(_row_change(player, 0, (rank, row.points), left))
        return changes


def _clean_reason(text: str) -> str:
    if len(text) > MAX_REASON_CHARACTERS:
        raise InputError(
            f"the reason has {len(text):,} characters; the limit is {MAX_REASON_CHARACTERS}."
        )
    return printable(" ".join(composed(text).split()))


def _finish(draft: Draft) -> Effects:
    in_play = draft.schedule.opened_games() - draft.before.tally.played
    if not lifecycle.finish_ladder(draft.store, draft.tournament, draft.user):
        return Effects()
    draft.note(Kind.FINISH, "")
    return Effects(games=in_play)


def _all_pair_keys(draft: Draft) -> set[int]:
    return pair_keys(draft.tournament.entrants, tables_in(draft.before.tally))


def _rows(snapshot: Snapshot) -> list[Row]:
    tournament, blocks, tally = snapshot
    entrants, withdrawn = len(tournament.entrants), tournament.withdrawn_entrants()
    return standings(tournament.plan, entrants, blocks, tally, withdrawn).rows


def _row_changes(before: Snapshot, after: Snapshot) -> list[pb.RowChange]:
    old = {row.entrant: row for row in _rows(before)}
    return [
        _row_change(
            after.tournament.entrants[row.entrant],
            row.entrant,
            (was.rank, was.points),
            (row.rank, row.points),
        )
        for row in _rows(after)
        if _place(was := old[row.entrant]) != _place(row)
    ]


def _place(row: Row) -> tuple[int, float, bool]:
    return row.rank, row.points, row.disqualified


def _row_change(
    entrant: Entrant, index: int, before: tuple[int, float], after: tuple[int, float]
) -> pb.RowChange:
    return pb.RowChange(
        player=player_to_proto(entrant, index),
        rank_before=before[0],
        rank_after=after[0],
        points_before=before[1],
        points_after=after[1],
    )
