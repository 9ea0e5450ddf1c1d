"""What an author can do about a forfeit, judged from its cause and the bot's log."""

import re

from turnhall.bots.messages import BAD_OUTPUT, CRASH, ILLEGAL_MOVE, MEMORY, NO_START, TIMEOUT
from turnhall.games.registry import entry_points
from turnhall_workers.play.faults import STILL_COMPUTING

_GAMES = list(entry_points())
_BY_LOG = {
    r"ModuleNotFoundError|Cannot find module": (
        "A bot has only its own files, the standard library and, in Python, NumPy and the SDK. "
        "Make it a folder that holds its other files, with any Python wheels in wheels/."
    ),
    r"Read-only file system": "A bot can write only in /tmp.",
    r"Network is unreachable|Temporary failure in name resolution|EAI_AGAIN|ENETUNREACH": (
        "A bot has no network. Put what it needs in its folder, or play with turnhall bot connect."
    ),
    r"FileNotFoundError|NoSuchFileException|ENOENT|can't open file": (
        "A bot sees only its own files. Make it a folder that holds them, and use relative paths."
    ),
    r"can't start new thread|unable to create native thread|Cannot fork": (
        "It has reached the limit on processes and threads. Start fewer."
    ),
    r"Exec format error|GLIBC|error while loading shared libraries": (
        "It was built for another system. Give its source, or link it statically for Linux."
    ),
    r": not found$": (
        'Check "run" in bot.toml and any #! line. A program in the bot\'s folder starts with ./'
    ),
    f"KeyError: '(?:{'|'.join(_GAMES)})'": (
        "It was given a game that it doesn't play. "
        f'List those that it does: games = ["{_GAMES[0]}"].'
    ),
    r"\Aready$|\nready$": (
        'Its "ready" went to the log. Answers go to standard output; a bot that imports '
        "turnhall.sdk must play through run(), since its prints become its log."
    ),
}
# Only for a bot that died: one that plays on may log errors that it has caught.
_OWN_ERROR = r"^Traceback |^\w*Error\b|panicked at|^Exception in thread|^terminate called"
_MEND_OWN_ERROR = "It stopped on an error in its own code. Its log, above, says which and where."
_BY_CAUSE = {
    NO_START: (
        'A bot reads standard input in a loop, answers each "start" with the line "ready", and '
        "flushes. With the SDK, end the file with run(choose)."
    ),
    TIMEOUT: 'Answer each "turn" with one line within its time_ms, and flush standard output.',
    CRASH: "It must run until its input ends, and ignore messages that it doesn't know.",
    BAD_OUTPUT: 'Print "ready" for "start", one move for "turn", and nothing for "end".',
    ILLEGAL_MOVE: "Choose from the moves that each turn lists, and reset any state at each start.",
    MEMORY: "Keep smaller tables, and free what a finished game has left.",
}
_COMPUTES_TOO_LONG = {
    TIMEOUT: "Stop searching sooner: watch each turn's time_ms, and keep a margin.",
    NO_START: 'Do less before "ready". Prepare large tables in its build, or bring them as files.',
}


def advice(cause: str, detail: str, log: str) -> str:
    if cause in _COMPUTES_TOO_LONG and STILL_COMPUTING in detail:
        return _COMPUTES_TOO_LONG[cause]
    found = (text for sign, text in _BY_LOG.items() if re.search(sign, log, re.MULTILINE))
    died_of_error = cause in (CRASH, NO_START) and re.search(_OWN_ERROR, log, re.MULTILINE)
    return next(found, _MEND_OWN_ERROR if died_of_error else _BY_CAUSE[cause])
