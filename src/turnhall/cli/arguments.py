"""Lets options come before the command, as in `turnhall --data DIR run cup.toml`."""

from collections.abc import Collection

# Their value may be any word, even the name of a command.
_HALL_OPTIONS = ("--data", "--server")
# These use no hall, and shouldn't fail under an alias that names one for every command.
_OFFLINE = (
    *("verify", "analyse", "rate", "games", "lexicon", "doctor"),
    *("game new", "game check", "bot new", "bot check", "bot solve", "bot rerun"),
)


def command_first(arguments: list[str], commands: Collection[str]) -> list[str]:
    """The same arguments with the command's words first."""
    starts = {*commands, *(command.partition(" ")[0] for command in commands)}
    words: list[str] = []
    options: list[list[str]] = []
    for at, argument in enumerate(arguments):
        awaits_value = bool(options) and options[-1] == [arguments[at - 1]]
        awaits_value = awaits_value and "=" not in options[-1][0]
        is_command_word = " ".join([*words, argument]) in starts
        if argument in ("--", "--version"):
            return arguments
        if awaits_value and options[-1][0] in _HALL_OPTIONS:
            options[-1].append(argument)
        elif argument.startswith("-"):
            options.append([argument])
        elif is_command_word:
            words.append(argument)
        elif awaits_value:
            options[-1].append(argument)
        else:
            # A mistyped command, which is the thing to report.
            return [*words, *arguments[at:]]
        if (command := " ".join(words)) in commands:
            return [*words, *_flat(options, command not in _OFFLINE), *arguments[at + 1 :]]
    return [*words, *_flat(options, uses_hall=False)]


def _flat(options: list[list[str]], uses_hall: bool) -> list[str]:
    kept = (each for each in options if uses_hall or each[0].split("=")[0] not in _HALL_OPTIONS)
    return [word for each in kept for word in each]
