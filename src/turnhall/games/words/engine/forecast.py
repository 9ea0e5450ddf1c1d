"""What a move leaves of the chance of winning, from what its player could know."""

from statistics import fmean

from msgspec.structs import replace

from turnhall.gamekit import BetterMove, MoveAnalysis
from turnhall.games.words.engine.endgame import Endgame, are_racks_known
from turnhall.games.words.engine.equity import Evaluator, RankedMove
from turnhall.games.words.engine.odds import odds_of
from turnhall.games.words.engine.racks import rack_values
from turnhall.games.words.engine.simulation import Candidate, Simulation, settled, shortlist
from turnhall.games.words.engine.work import Work
from turnhall.games.words.play.restore import restore
from turnhall.games.words.play.state import WordsState

_RIVAL_MOVES, _FINALISTS = 6, 2
_FIRST_ROUND_SHARE = 0.6
_ENDGAME_WORK_FACTOR = 2
_MIN_TRIALS = 4
# A smaller gain is within the noise of the trials.
_MIN_GAIN = 1.0


def with_forecast(
    analysis: MoveAnalysis, state: WordsState, move: str, units: float
) -> MoveAnalysis:
    seen = as_seen(state)
    moves = shortlist(seen, rack_values(state.ruleset.rules), Work(units))
    searched = are_racks_known(seen) and _searched(analysis, seen, move, moves, units)
    return searched or _simulated(analysis, seen, move, moves, units)


def as_seen(state: WordsState) -> WordsState:
    return restore(state.ruleset, state.to_move, state.scores, state.view(state.to_move))


def candidate(state: WordsState, move: str) -> Candidate:
    evaluator = Evaluator(state, rack_values(state.ruleset.rules))
    return Candidate(evaluator.played(move, settled(state, move)), state)


def _simulated(
    analysis: MoveAnalysis, state: WordsState, move: str, moves: list[RankedMove], units: float
) -> MoveAnalysis:
    rules, played = state.ruleset.rules, candidate(state, move)
    simulation = Simulation(state, rack_values(rules), state.board.encode())
    rivals = [Candidate(each, state) for each in moves[:_RIVAL_MOVES]]
    rivals = [each for each in rivals if not each.comes_to_the_same_as(played)]
    simulation.try_all([played, *rivals], Work(units * _FIRST_ROUND_SHARE))
    rivals = sorted(rivals, key=lambda each: -each.gain_over(played))[:_FINALISTS]
    simulation.try_all([played, *rivals], Work(units * (1 - _FIRST_ROUND_SHARE)))
    # Racks with several blanks can use up the work in a single trial.
    trials = max(_MIN_TRIALS, len(played.leads))
    for each in (played, *rivals):
        simulation.try_at_least(each, trials)
    odds, margin = odds_of(rules), fmean(played.leads)

    def chance(tried: Candidate, gain: float) -> float:
        # The gain weighs static equity too, so the trials are moved to agree with it.
        shift = margin + gain - fmean(tried.leads)
        bags = (None if has_ended else len(state.bag.tiles) for has_ended in tried.has_ended)
        chances = map(odds.chance, (lead + shift for lead in tried.leads), bags)
        return round(fmean(chances), 4)

    own, better = chance(played, 0), []
    for each in rivals:
        gain = round(each.gain_over(played), 1)
        if gain >= _MIN_GAIN and (its := chance(each, gain)) >= own:
            better.append(BetterMove(each.move, gain, its))
    return _judged(analysis, margin, own, better)


def _searched(
    analysis: MoveAnalysis, state: WordsState, move: str, moves: list[RankedMove], units: float
) -> MoveAnalysis | None:
    finder, measurer = (Endgame(state, Work(units * _ENDGAME_WORK_FACTOR)) for _ in range(2))
    tried = list(dict.fromkeys([move, finder.best_move() or move, moves[0].move]))
    spreads = measurer.spreads(tried)
    if not spreads:
        return None
    is_proven = finder.is_exact and measurer.is_exact and len(state.scores) == 2
    odds = odds_of(state.ruleset.rules)

    def chance(spread: int) -> float:
        if is_proven:
            return (spread > 0) + (spread == 0) / 2
        return round(odds.chance(spread, None), 4)

    own = spreads[0]
    better = [
        BetterMove(to, spread - own, chance(spread))
        for to, spread in zip(tried, spreads, strict=True)
        if spread > own
    ]
    judged = _judged(analysis, own, chance(own), better)
    return replace(judged, proven=is_proven, decisive=is_proven and bool(judged.chance_lost))


def _judged(
    analysis: MoveAnalysis, margin: float, chance: float, better: list[BetterMove]
) -> MoveAnalysis:
    better.sort(key=lambda each: (each.chance, each.gain), reverse=True)
    return replace(
        analysis,
        margin=round(margin, 1),
        margin_lost=better[0].gain if better else 0,
        chance=chance,
        chance_lost=round((better[0].chance or 0) - chance, 4) if better else 0,
        better=tuple(better),
    )
