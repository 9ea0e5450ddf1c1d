"""What a seat's moves lost in one game, and a bot's over many."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from turnhall.gamekit import Json, MoveAnalysis, Ruling, Verdict
from turnhall.matches.record import CANCELLED

PHASES = ("early", "middle", "late")
MISTAKES = ("inaccuracy", "mistake", "blunder")
_JUDGED_SHARE = 0.8


class LuckAndPlay(NamedTuple):
    """They add up to the seat's final lead over the best of its rivals."""

    luck: float
    play: float


def luck_and_play(
    verdict: Verdict, analyses: Sequence[MoveAnalysis], seat: int
) -> LuckAndPlay | None:
    """Play is what the rivals' moves lost less what its own did, and luck is all the rest.

    None unless the game was played out, and nearly all of each seat's moves were simulated.
    """
    if verdict.reason in ("", "resigned"):
        return None
    moves, lost = list(zip(verdict.rulings, analyses, strict=True)), list[float]()
    for each in range(len(verdict.players)):
        own = [
            analysis
            for ruling, analysis in moves
            if ruling.seat == each and _is_turn(ruling, analysis)
        ]
        judged = [analysis for analysis in own if analysis.chance is not None]
        if all(analysis.proven for analysis in judged) or len(judged) < _JUDGED_SHARE * len(own):
            return None
        lost.append(sum(analysis.margin_lost or 0 for analysis in judged))
    scores = list(verdict.scores)
    lead, own_loss = scores.pop(seat) - max(scores), lost.pop(seat)
    play = round(fmean(lost) - own_loss, 1)
    return LuckAndPlay(round(lead - play, 1), play)


def _is_turn(ruling: Ruling, analysis: MoveAnalysis) -> bool:
    """As against an answer to a challenge, a resignation, or a line of a file's closing sums."""
    return analysis.loss is not None or ruling.outcome == "played"


class BotTally:
    """One bot's games under one ruleset. An estimate that gives no margin is not counted."""

    def __init__(self, bot: str, game: str) -> None:
        self._bot, self._game = bot, game
        self._counts: Counter[str] = Counter()
        self._lost = dict.fromkeys(PHASES, 0.0)
        self._chance_lost = 0.0
        self._luck: list[float] = []

    def add(self, verdict: Verdict, analyses: Sequence[MoveAnalysis], seat: int) -> None:
        self._counts["games"] += 1
        self._counts["wins"] += list(verdict.winners) == [seat]
        if split := luck_and_play(verdict, analyses, seat):
            self._luck.append(split.luck)
        for index, (ruling, analysis) in enumerate(zip(verdict.rulings, analyses, strict=True)):
            if ruling.seat != seat or index < verdict.opening:
                continue
            self._counts["forfeits"] += verdict.forfeits.get(index) not in (None, CANCELLED)
            lost = analysis.margin_lost
            if lost is None and analysis.exact:
                lost = analysis.loss
            if lost is None:
                self._counts["unjudged"] += _is_turn(ruling, analysis)
                continue
            self._counts.update(["judged", analysis.grade])
            self._lost[PHASES[index * len(PHASES) // len(analyses)]] += lost
            self._chance_lost += analysis.chance_lost or 0

    def as_json(self) -> Json:
        counts, games = self._counts, self._counts["games"]
        return {
            "bot": self._bot,
            "game": self._game,
            **{key: counts[key] for key in ("games", "wins", "forfeits", "judged", "unjudged")},
            "loss": round(sum(self._lost.values()) / games, 2),
            "loss_by_phase": {phase: round(lost / games, 2) for phase, lost in self._lost.items()},
            "chance_lost": round(self._chance_lost / games, 4),
            "grades": {grade: counts[grade] for grade in ("best", *MISTAKES)},
            "luck": round(fmean(self._luck), 1) if self._luck else None,
        }
