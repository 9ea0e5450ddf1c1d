"""Lets options come before the command, as in `turnhall --data DIR run cup.toml`."""

from collections.abc import Collection

# Their value may be any word, even the name of a command.
_HALL_OPTIONS = ("--data", "--server")
# These use no hall, and shouldn't fail under an alias that names one for every command.
_OFFLINE = (
    *("verify", "analyse", "rate", "games", "lexicon"),
    *("game new", "game check", "bot new", "bot check", "bot solve"),
)


def command_first(arguments: list[str], commands: Collection[str]) -> list[str]:
    """The same arguments with the command's words first, or unchanged if they name no command."""
    starts = {*commands, *(command.partition(" ")[0] for command in commands)}
    words: list[str] = []
    options: list[list[str]] = []
    for at, argument in enumerate(arguments):
        awaits_value = bool(options) and options[-1] == [arguments[at - 1]]
        awaits_value = awaits_value and "=" not in options[-1][0]
        is_command_word = " ".join([*words, argument]) in starts
        if argument in ("--", "--version"):
            break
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
            if command in _OFFLINE:
                options = [each for each in options if each[0].split("=")[0] not in _HALL_OPTIONS]
            return [*words, *(word for each in options for word in each), *arguments[at + 1 :]]
    return arguments
