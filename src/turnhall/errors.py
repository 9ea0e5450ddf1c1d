"""Failures that a person is told about in one message, each with its exit status."""

from collections.abc import Iterable


class TurnhallError(Exception):
    """The message says what happened, where, and what to do."""

    exit_status = 2


class CheckFailed(TurnhallError):
    """The thing checked is wrong: a record, a bot."""

    exit_status = 1


class InputError(TurnhallError):
    """Bad use, or a file that can't be read."""

    key = ""
    """The setting at fault, where that is known."""


class OptionError(InputError):
    """One key has a bad value. Whoever read the key from a file adds the file and the line."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class Unreachable(TurnhallError):
    """A service can't be reached, or can't work just now."""

    exit_status = 3


class HallEnded(TurnhallError):
    """A local hall's supervisor is gone. Unlike an outage, this is not worth waiting out."""

    exit_status = 3

    def __init__(self) -> None:
        super().__init__("the hall's processes were ended. Nothing is lost: start it again.")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return ` Did you mean "games"?` for the nearest choice, or "" when none is near."""
    import difflib

    near = difflib.get_close_matches(word.lower(), list(choices), cutoff=0.5)
    # A long choice shares stray letters with anything, so of weak matches the shortest is best.
    nearest = difflib.get_close_matches(word.lower(), near, cutoff=0.6) or sorted(near, key=len)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""
