"""Corrections to which games count: disqualifying, reinstating and replaying."""

from collections.abc import Callable, Sequence
from heapq import nsmallest

from turnhall.bots.messages import FORFEIT_CAUSES
from turnhall.errors import InputError, suggestion
from turnhall.files.document import shown
from turnhall.files.names import composed
from turnhall.tournaments.blocks import ScheduledGame
from turnhall.tournaments.corrections import Kind
from turnhall.tournaments.redraw import at_stake, tie_breaks_after
from turnhall.tournaments.results import Result
from turnhall.v1 import jury_pb2 as pb
from turnhall_services.coordinator.results.dependents import dependents_to_proto, redraw_of
from turnhall_services.coordinator.results.repeats import pair_keys
from turnhall_services.coordinator.tournaments.drafts import Draft
from turnhall_services.coordinator.tournaments.matches import summary_of
from turnhall_services.rpc.errors import NotFound, OverLimit, WrongState
from turnhall_services.store.documents import EventState, Tournament

MAX_REPLAYED = 10_000
MAX_LISTED = 100
_MAX_AUDITED = 20

Effects = pb.CorrectTournamentResponse


def set_disqualified(draft: Draft, bot: str, *, is_out: bool, dependents: bool) -> Effects:
    tournament, effects = draft.tournament, Effects()
    if tournament.state is EventState.CREATED:
        raise WrongState(f"{tournament.name} has not started, so no bot has games. Withdraw it.")
    own = _entrants_called(tournament, bot)
    if changed := [index for index in own if tournament.entrants[index].disqualified != is_out]:
        for index in changed:
            tournament.entrants[index].disqualified = is_out
        kind = Kind.DISQUALIFY if is_out else Kind.REINSTATE
        draft.note(kind, tournament.entrants[changed[-1]].name, entrants=tuple(changed))
        everyone = range(len(tournament.entrants))
        tables = ((index, rival) for index in changed for rival in everyone)
        draft.consequences.doubted |= pair_keys(tournament.entrants, tables)
        before, after = draft.before.tournament.corrected(), tournament.corrected()
        list_games(draft, effects, _results(draft, lambda r: before.counts(r) != after.counts(r)))
    return _with_dependents(draft, effects, agreed=dependents)


def replay(draft: Draft, wanted: pb.ReplayCorrection, *, dependents: bool) -> Effects:
    tournament, effects = draft.tournament, Effects()
    name = tournament.name
    if tournament.state is EventState.CREATED:
        raise WrongState(f"{name} has not started, so none of its games can be played again.")
    if tournament.state is EventState.CANCELLED:
        raise WrongState(f"{name} was cancelled, so none of its games can be played again.")
    if not (wanted.games or wanted.bot or wanted.cause):
        if not dependents:
            raise InputError("say what to replay: games, a bot, a cause, or dependent pairings.")
        return _with_dependents(draft, effects, agreed=True)
    chosen = _chosen(draft, wanted)
    results = _playable(draft, chosen, is_strict=bool(wanted.games))
    effects.skipped_games = len(chosen) - len(results)
    if not results:
        return effects
    games = [game for r in results if (game := draft.schedule.game(r.number, r.take))]
    # Whether a tie-break is needed follows from the new results, and the director will see to it.
    tie_breaks = tie_breaks_after(tournament.plan, draft.blocks, games)
    dropped = {game for block in tie_breaks for game in block.all_games()}
    again = [game for game in games if game not in dropped]
    void = sorted({*games, *dropped}, key=lambda game: game.number)
    blocks = [block for block in draft.blocks if block not in tie_breaks]
    draft.reschedule(Kind.REPLAY, _numbers_text(void), void, again, blocks)
    # Those of an earlier replay may be among the tie-breaks.
    awaited = {*tournament.replaying} - {game.number for game in dropped}
    tournament.replaying = sorted(awaited | {game.number for game in again})
    if dropped:
        before, after = draft.before.tournament.corrected(), tournament.corrected()
        results = _results(draft, lambda r: before.counts(r) and not after.counts(r))
    list_games(draft, effects, results)
    if tournament.plan.has_dependent_pairings:
        tournament.redraw_agreed = tournament.edition if dependents else tournament.redraw_agreed
        risked = list(at_stake(tournament.plan, blocks, again))
        if shown_dependents := dependents_to_proto(tournament, redraw_of(draft.before), risked):
            effects.dependents.CopyFrom(shown_dependents)
    return effects


def _with_dependents(draft: Draft, effects: Effects, *, agreed: bool) -> Effects:
    tournament = draft.tournament
    if agreed and tournament.replaying and tournament.plan.has_dependent_pairings:
        if not tournament.redraw_agreed:
            if not draft.audit:
                draft.note(Kind.REDRAW, "once the games being replayed are over")
            tournament.redraw_agreed = len(tournament.corrections)
        return effects
    drawn = draft.redraw() if agreed else redraw_of(draft.after())
    if dependents := dependents_to_proto(tournament, drawn):
        effects.dependents.CopyFrom(dependents)
    return effects


def _entrants_called(tournament: Tournament, bot: str) -> list[int]:
    """By name, or else by reference. A ladder's entry stands for all its versions."""
    bot, entries = composed(bot.strip()), dict[str, list[int]]()
    for index, entrant in enumerate(tournament.entrants):
        entries.setdefault(entrant.entry_name, []).append(index)
    if bot in entries:
        return entries[bot]
    found: dict[str, list[int]] = {}
    for index, entrant in enumerate(tournament.entrants):
        version = entrant.version
        if bot == entrant.name or (version and bot in (version.bot, version.reference)):
            found.setdefault(entrant.entry_name, []).append(index)
    if len(found) > 1:
        names = " or ".join(f'"{name}"' for name in found)
        raise InputError(f"{bot} is entered more than once. Say which: {names}.")
    if not found:
        raise NotFound(f"bot in {tournament.name} called", bot, suggestion(bot[:64], entries))
    return next(iter(found.values()))


def _chosen(draft: Draft, wanted: pb.ReplayCorrection) -> list[Result]:
    tournament, numbers, cause = draft.tournament, set(wanted.games), wanted.cause
    if cause and cause not in FORFEIT_CAUSES:
        raise InputError(
            f"unknown cause {shown(cause)}.{suggestion(cause[:64], FORFEIT_CAUSES)}"
            f" The causes are {', '.join(FORFEIT_CAUSES)}."
        )
    own = set(_entrants_called(tournament, wanted.bot)) if wanted.bot else None
    corrected, missing = tournament.corrected(), set(numbers)

    def is_chosen(result: Result) -> bool:
        if (numbers and result.number not in numbers) or not corrected.counts(result):
            return False
        missing.discard(result.number)
        seats = zip(result.seats, result.forfeits, strict=True)
        return any((own is None or each in own) and cause in ("", fault) for each, fault in seats)

    chosen = _results(draft, is_chosen)
    if missing:
        raise WrongState(
            f"{tournament.name} has no counted game {min(missing)}. It is not played yet, or is "
            "a disqualified bot's. Games are numbered from 0."
        )
    if len(chosen) > MAX_REPLAYED:
        raise OverLimit(
            f"that is {len(chosen):,} games; one replay takes at most {MAX_REPLAYED:,}."
        )
    return chosen


def _playable(draft: Draft, results: list[Result], *, is_strict: bool) -> list[Result]:
    """Without those that would become walkovers."""
    entrants = draft.tournament.entrants
    deleted = draft.store.bots.deleted_among([each.version for each in entrants if each.version])
    gone = {
        index
        for index, each in enumerate(entrants)
        if each.withdrawn or (each.version and each.version.reference in deleted)
    }
    for result in results if is_strict else ():
        for index in gone.intersection(result.seats):
            how = "withdrawn" if entrants[index].withdrawn else "deleted"
            raise WrongState(
                f"game {result.number} can't be played again: {entrants[index].name} was {how}."
            )
    return [result for result in results if gone.isdisjoint(result.seats)]


def _results(draft: Draft, is_wanted: Callable[[Result], bool]) -> list[Result]:
    return list(filter(is_wanted, draft.store.results.since(draft.tournament.id, 0)))


def list_games(draft: Draft, effects: Effects, results: Sequence[Result]) -> None:
    effects.games = len(results)
    for result in nsmallest(MAX_LISTED, results, key=lambda result: result.number):
        effects.matches.append(summary_of(draft.store, draft.schedule, result))


def _numbers_text(games: Sequence[ScheduledGame]) -> str:
    listed = ", ".join(str(game.number) for game in games[:_MAX_AUDITED])
    more = f" and {len(games) - _MAX_AUDITED:,} more" if len(games) > _MAX_AUDITED else ""
    return f"game{'s' * (len(games) > 1)} {listed}{more}"
