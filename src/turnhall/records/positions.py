"""Positions from saved games: one to play on from, or a book of them."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from turnhall.errors import InputError
from turnhall.gamekit import RESIGN, Replayed, Ruleset, State
from turnhall.games.registry import file_formats, game_named
from turnhall.matches.book import MAX_POSITIONS, Opening, check_book_size
from turnhall.records.game_files import NO_OVERRIDES, replay_games


def game_files(path: Path, suffixes: tuple[str, ...] = (".toml", ".json", ".jsonl")) -> list[Path]:
    """A file itself, or those in a folder and below it, in order of name."""
    if not path.is_dir():
        return [path]
    found = (
        file
        for file in path.rglob("*")
        # Notepad adds .txt unseen.
        if file.name.lower().removesuffix(".txt").endswith(suffixes) and file.is_file()
        if not any(part.startswith((".", "__MACOSX")) for part in file.relative_to(path).parts)
    )
    files = sorted(islice(found, MAX_POSITIONS + 1))
    if not files:
        raise InputError(f"{path} has no saved game. Those end in {', '.join(suffixes)}.")
    check_book_size(len(files), 0)
    return files


def dealt_states(replayed: Replayed) -> list[State]:
    """Raises `InputError` unless the game keeps the rules, and says what each seat held."""
    if fault := replayed.verdict.error:
        raise InputError(f"it fails `turnhall verify`: {fault.message}")
    states = [state for state in replayed.states if state is not None]
    if not states or len(states) < len(replayed.states) or states[-1].skipped_checks():
        raise InputError(
            "it doesn't say which tiles were drawn. "
            'A record with its key does, or a sheet with "draws".'
        )
    return states


def position_in(replayed: Replayed, move: int | None, option: str) -> Opening:
    """After so many moves, or else the last position. `option` is how a user gives the number."""
    states, moves = dealt_states(replayed), [ruling.move for ruling in replayed.verdict.rulings]
    playable = moves.index(RESIGN) if RESIGN in moves else len(moves) - bool(states[-1].outcome)
    if move is None and playable < len(moves) and RESIGN not in moves:
        raise InputError(f"its game is over. Say after how many moves to start, with {option}.")
    if move is not None and move > playable:
        raise InputError(f"{option} is {move}, and play can go on from its moves 0 to {playable}.")
    move = playable if move is None else move
    has_chance = game_named(replayed.ruleset.game).has_chance
    return Opening(tuple(moves[:move]), (has_chance and states[move].draws()) or "")


def check_same_position(opening: Opening, saved: Replayed, ruleset: Ruleset, seats: int) -> None:
    """Other rules will do, as long as the moves come to the same position under them."""
    if len(saved.verdict.players) != seats:
        raise InputError(f"it is a game of {len(saved.verdict.players)}, not of {seats}.")
    mismatch = f"it is a game of {saved.ruleset.name}, which doesn't fit {ruleset.name}"
    if saved.ruleset.game != ruleset.game:
        raise InputError(f"{mismatch}.")
    try:
        state = opening.replayed(ruleset, seats).state
    except InputError as error:
        raise InputError(f"{mismatch}: {error}") from None
    then = dealt_states(saved)[len(opening.moves)]
    if (state.view(None), state.scores) != (then.view(None), then.scores):
        raise InputError(f"{mismatch}. Give the same rules.")


def read_book(path: Path, move: int | None, ruleset: Ruleset, seats: int) -> tuple[Opening, ...]:
    """Each different position once, in the order of the files."""
    book, moves = dict[Opening, None](), 0
    for where, saved in _games_in(path):
        try:
            opening = position_in(saved, move, "--book-move or book_move")
            check_same_position(opening, saved, ruleset, seats)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        moves += len(opening.moves) * (opening not in book)
        book[opening] = None
        check_book_size(len(book), moves)
    return tuple(book)


def _games_in(path: Path) -> Iterator[tuple[str, Replayed]]:
    own_formats = tuple(f".{suffix}" for suffix in file_formats())
    for file in game_files(path, (".toml", ".json", ".jsonl", *own_formats)):
        for where, saved in replay_games(file, NO_OVERRIDES):
            if isinstance(saved, InputError):
                raise saved
            yield where, saved
