"""Asks a local bot for one move of a saved game, and rules on its answer."""

from turnhall.bots import messages
from turnhall.gamekit import Refusal, Ruleset
from turnhall.records.seat_lines import Question
from turnhall_workers.play import PipedSeat


def answer_to(player: PipedSeat, question: Question, ruleset: Ruleset) -> str:
    """Return the move in canonical notation, or raise `Forfeit`."""
    line, _ = player.turn(question.line, question.time_ms, question.whole_line)
    try:
        move, _ = messages.parse_answer(line, ruleset)
        return question.state.play(question.state.to_move, move)[1].move
    except Refusal as refusal:
        player.refused(refusal)
        raise
