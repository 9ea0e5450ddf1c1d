"""The bot's side of the protocol."""

import sys
from collections.abc import Callable
from functools import lru_cache

from msgspec import DecodeError, json

from turnhall.gamekit import Json, Ruleset
from turnhall.games.registry import game_named
from turnhall.sdk.pipes import take_input, take_output
from turnhall.sdk.turn import Match, Turn


@lru_cache(maxsize=4)
def _ruleset(game: str, setup: bytes) -> Ruleset:
    return game_named(game).from_setup(json.decode(setup))


def _match(start: Json) -> Match:
    setup = start[start["game"]]
    # Built here, not on first use, because start-up has its own time and a move has little.
    ruleset = _ruleset(start["game"], json.encode(setup))
    clock, params = start["clock"], start.get("params", {})
    return Match(start["match"], start["seat"], start["players"], ruleset, setup, clock, params)


def _answer(move: object) -> bytes:
    if not isinstance(move, str):
        raise TypeError(f"A bot's function must return its move as a str, but returned {move!r}.")
    line = move.strip()
    if not line or "\n" in line:
        raise ValueError(f"A bot's function must return one move on one line, not {move!r}.")
    return line.encode() + b"\n"


def run(choose: Callable[[Turn], str], *, on_start: Callable[[Match], None] | None = None) -> None:
    """Play games with `choose` until the input ends. Whatever the bot prints goes to its log.

    `on_start` is called before each game, on the start-up clock: the place for slow preparation.
    """
    if sys.stdin is not None and sys.stdin.isatty():
        print(
            f"This bot is waiting for a referee. Try: turnhall bot check {sys.argv[0]}",
            file=sys.stderr,
        )
    answers = take_output()
    decode = json.Decoder(dict).decode
    match: Match | None = None
    told: list[Json] = []
    for line in take_input():
        try:
            message = decode(line)
        except DecodeError:
            if line.strip():
                print(f"Ignored a line that is no JSON object: {line[:80]!r}", file=sys.stderr)
            continue
        if (turn := message.get("turn")) is not None and match is not None:
            told += turn["moves"]
            answers.write(_answer(choose(Turn(match, turn, told))))
        elif (start := message.get("start")) is not None:
            match, told = _match(start), []
            if on_start is not None:
                on_start(match)
            answers.write(b"ready\n")
        answers.flush()
