"""What an author can do about a forfeit, where its language, its signal or its log tells."""

import os
import re
from pathlib import Path

from turnhall.bots.layout import project_files
from turnhall.bots.mains import main_candidates
from turnhall.bots.manifest import CUSTOM
from turnhall.bots.messages import BAD_OUTPUT, ILLEGAL_MOVE, MEMORY
from turnhall.bots.sources import COMPILED, source_language
from turnhall.games.registry import entry_points
from turnhall_workers.builds.build_advice import NO_PROGRAM, is_refused_source
from turnhall_workers.play.exits import signal_name
from turnhall_workers.play.faults import Diagnosis, Silence
from turnhall_workers.sandbox import Program

_GAMES = list(entry_points())
_SEARCHED_LOG_CHARACTERS = 70_000
_LANGUAGE_OF_PROGRAM = {"python": "python", "node": "javascript", "java": "java", "jar": "java"}
_RECURSES = "Its stack is full. Look for a recursion that doesn't end."
# Only for a bot that died: one that plays on may log errors that it has caught.
_BY_LOG = {
    r"Sanitizer failed to allocate 0x\w{10}|^valgrind: ": (  # untranslated
        "Submit it without that tool. To debug with it, run turnhall bot check --no-sandbox on "
        "your own machine. In the sandbox, -g and -fsanitize=undefined do work."
    ),
    r"ptrace: Operation not permitted|PTRACE_TRACEME.*not permitted": (
        "A debugger or a tracer can't work in the sandbox. Use it with --no-sandbox on your own "
        "machine."
    ),
    r"os\.getlogin\(\)": "A bot has no terminal, so os.getlogin fails. Use getpass.getuser.",
    r"ModuleNotFoundError": (
        "A Python bot has only its own files, the standard library, NumPy and the SDK. "
        "Make it a folder that holds its other files, with any wheels in wheels/."
    ),
    r"Cannot find (module|package)": (
        "A hall installs nothing from npm. Make the bot a folder that holds its other files, "
        "with any packages in node_modules/."
    ),
    r"NoClassDefFoundError|ClassNotFoundException": (
        "A class is missing. Put the jars that it needs in lib/, or pack them into its own jar."
    ),
    r"UnsupportedClassVersionError": (
        "It was compiled for a newer Java than this machine's. Give its sources, or compile it "
        "for an older Java."
    ),
    r"RecursionError": (
        "It reached Python's limit on recursion. If it should go that deep, raise the limit with "
        "sys.setrecursionlimit."
    ),
    r"StackOverflowError|Maximum call stack size|overflowed its stack|stack exceeds": _RECURSES,
    r"Read-only file system": "A bot can write only in /tmp.",
    r"No space left on device": (  # untranslated
        "Its /tmp is full. Write less, and delete what it has done with."
    ),
    r"(?i)Network is unreachable|failure in name resolution|EAI_AGAIN|ENETUNREACH|UnknownHost": (
        "A bot has no network. Put what it needs in its folder, or play with turnhall bot connect."
    ),
    r"FileNotFound|NoSuchFileException|ENOENT|can't open file|kind: NotFound": (
        "A bot sees only its own files. Make it a folder that holds them, and use paths from the "
        "top of that folder."
    ),
    r"unsupported locale setting|_S_create_c_locale name not valid": (
        "That locale isn't installed. A bot can count on C.UTF-8, which is its default."
    ),
    r"can't start new thread|unable to create native thread|Cannot fork|failed to spawn thread"
    r"|what\(\):  Resource temporarily unavailable": (
        "It has reached the limit on processes and threads. Start fewer."
    ),
    r"Exec format error|GLIBC(XX)?_[\d.]+' not found|error while loading shared libraries": (
        "It was built for another system. Give its source, or link it statically for Linux."
    ),
    r"\Ash: .*: not found$": (
        'Check "run" in bot.toml and any #! line. A program in the bot\'s folder starts with ./'
    ),
    f"KeyError: '(?:{'|'.join(_GAMES)})'": (
        "It was given a game that it doesn't play. "
        f'List those that it does: games = ["{_GAMES[0]}"].'
    ),
    r"^Traceback |^\w*Error\b|panicked at|^panic: |^Exception in thread|^terminate called"
    r"|Assertion .* failed|: runtime error: |ERROR: \w+Sanitizer": (
        "It stopped on an error in its own code. Its log, above, says which and where."
    ),
}
_BAD_MEMORY = (
    "It touched memory that isn't its own: look for an index out of range, a bad pointer or a "
    "recursion that doesn't end."
)
_FIND_WITH_SANITIZER = (
    "To find the line, build it with -g -fsanitize=address and check it with --no-sandbox."
)
_SMALL_STACK = (
    'Its stack has 8 MB. For more, put ulimit -s 65536; before the command in bot.toml\'s "run".'
)
_KEEP_READING = "It ended by itself. A bot reads standard input in a loop, until that ends."
_RUN_THE_SDK = "With the SDK, end the file with run(choose)."
_WRONG_STREAM = "Answers go to standard output."
_SDK_TAKES_PRINTS = (
    "A bot that imports turnhall.sdk must play through run(), since its prints become its log."
)
_BY_SIGNAL = {
    "SIGFPE": "It divided an integer by zero, perhaps by taking % of an empty list's length.",
    "SIGILL": (
        "It ran an instruction that this processor lacks, or reached the end of a function that "
        "must return a value. Build it without -march=native, and with -Wall."
    ),
}
_HOW_TO_FLUSH = {
    "python": "print(answer, flush=True)",  # untranslated
    "c": "fflush(stdout)",
    "cpp": "std::cout << answer << std::endl",  # untranslated
    "java": "out.flush()",
    "rust": "out.flush()",
    "go": "out.Flush()",
}
_NOT_FOUND = re.compile(
    r"FileNotFound|NoSuchFileException|ENOENT|No such file|Cannot find module"  # untranslated
    r"|Unable to access jarfile|: not found$",  # untranslated
    re.MULTILINE,
)
_NOT_STARTED = re.compile(
    r"\Ash: (?:.*: )?(\S+): not found$|\AError: Could not find or load main class",  # untranslated
    re.MULTILINE,
)


def advice(diagnosis: Diagnosis, log: str, program: Program) -> str:
    """Empty where nothing is known to help."""
    if diagnosis.cause == ILLEGAL_MOVE:
        return "Choose from the moves that each turn lists, and reset any state at each start."
    if diagnosis.cause == BAD_OUTPUT:
        return 'Print "ready" for "start", one move for "turn", and nothing for "end".'
    if diagnosis.cause == MEMORY:
        return "Keep smaller tables, and free what a finished game has left."
    if diagnosis.exit_status is not None:
        return _after_exit(diagnosis.exit_status, log[-_SEARCHED_LOG_CHARACTERS:], program)
    return _after_silence(diagnosis.silence, diagnosis.is_starting, _language(program))


def _language(program: Program) -> str:
    found = (_LANGUAGE_OF_PROGRAM.get(each) for each in (program.language, program.command[0]))
    return next(filter(None, found), program.language)


def _after_exit(status: int, log: str, program: Program) -> str:
    if is_refused_source(status, log):
        return NO_PROGRAM
    language, signal = _language(program), signal_name(status)
    if signal in ("SIGSEGV", "SIGBUS") and "Sanitizer" not in log:
        parts = [_BAD_MEMORY]
        if language in ("c", "cpp"):
            parts.append(_FIND_WITH_SANITIZER)
        if not program.stack_share and language not in ("java", "go"):
            parts.append(_SMALL_STACK)
        return " ".join(parts)
    if signal in _BY_SIGNAL:
        return _BY_SIGNAL[signal]
    if status == 0 and not re.search(r"^\w*(Error|Exception)\b", log, re.MULTILINE):
        return f"{_KEEP_READING} {_RUN_THE_SDK}" if language == "python" else _KEEP_READING
    if program.folder and (cure := _by_its_files(log, program.folder, program.language)):
        return cure
    found = (cure for sign, cure in _BY_LOG.items() if re.search(sign, log, re.MULTILINE))
    return next(found, "")


def _by_its_files(log: str, folder: Path, language: str) -> str:
    """For a missing file that the bot does have, under another spelling or as a source."""
    if not (_NOT_FOUND.search(log) or _NOT_STARTED.search(log)):
        return ""
    files = {_loosely(str(file)): file for file in project_files(folder)}
    named = {word.removeprefix("/bot/") for word in re.findall(r"[\w./\\-]+", log)}
    for word in sorted(named):
        file = files.get(_loosely(word))
        if file and file.suffix and not os.path.exists(folder / word.lstrip("/")):
            return (
                f"Its file is called {file}. On Linux a path must have the same capitals, and / "
                "between its folders."
            )
    if language != CUSTOM or not (unstarted := _NOT_STARTED.search(log)):
        return ""
    if (word := unstarted[1]) and (file := files.get(_loosely(word))):
        return NO_PROGRAM if source_language(file) else ""
    mains = main_candidates(folder)
    is_compiled = len(mains) == 1 and source_language(mains[0]) in COMPILED
    if is_compiled and (not word or word.startswith("./")):
        return (
            'What "run" starts is not there. Make it in "build", or give only '
            f'run = "{mains[0]}", which is built for you.'
        )
    return ""


def _loosely(path: str) -> str:
    """Windows ignores capitals, and a shell drops the backslashes of its paths."""
    return re.sub(r"[/\\]", "", path.lower()).lstrip(".")


def _after_silence(silence: Silence | None, is_starting: bool, language: str) -> str:
    if silence in (Silence.COMPUTING, Silence.TOO_LATE):
        if is_starting:
            return (
                'Do less before "ready". Prepare large tables in its build, or bring them as files.'
            )
        return "Stop searching sooner: watch each turn's time_ms, and keep a margin."
    if silence is Silence.READY_IN_LOG:
        return f"{_WRONG_STREAM} {_SDK_TAKES_PRINTS}" if language == "python" else _WRONG_STREAM
    if silence in (Silence.NOT_READING, Silence.IDLE):
        return (
            'Read standard input one line at a time, and answer each "start" with "ready" and each '
            '"turn" with a move.'
        )
    if silence is Silence.NOT_FLUSHED and language in _HOW_TO_FLUSH:
        return (
            f"Flush after each answer, as with {_HOW_TO_FLUSH[language]}. Answer each line as it "
            "comes, without waiting for the end of the input."
        )
    return ""
