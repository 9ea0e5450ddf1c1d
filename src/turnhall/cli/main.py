"""The entry point: finds the command, and turns failures into messages and exit statuses."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from turnhall import __version__
from turnhall.cli.arguments import command_first
from turnhall.cli.common.output import notice
from turnhall.errors import TurnhallError
from turnhall.files.notices import give_each_notice_once

# Only the module of the command that runs is imported, which keeps start-up short.
COMMANDS = {
    "bot new": ("bot.new:bot_new", "Start a bot from a working one."),
    "bot check": ("bot.check:bot_check", "Build a bot and try it in short games."),
    "bot solve": ("bot.solve:bot_solve", "Score a bot on positions with known best moves."),
    "bot submit": ("bot.submit:bot_submit", "Upload a bot as a new version."),
    "bot list": ("bot.listing:bot_list", "List bots, or one bot's versions."),
    "bot logs": ("bot.logs:bot_logs", "See a bot's games, and why it lost one."),
    "bot record": ("bot.record:bot_record", "Fetch one match as a sheet or a record."),
    "bot rerun": ("bot.rerun:bot_rerun", "Run a bot through a saved game again, to debug it."),
    "bot export": ("bot.export:bot_export", "Write a bot's games, or those against one rival."),
    "bot download": ("bot.download:bot_download", "Fetch a version's source."),
    "bot delete": ("bot.delete:bot_delete", "Delete a bot's files. Its results stay."),
    "bot connect": ("bot.connect.command:bot_connect", "Play from your own machine."),
    "play": ("play.command:play", "Play one game in the terminal, against a bot or a person."),
    "compare": ("compare:compare", "Play until it is clear if a bot is stronger."),
    "tune": ("tune:tune", "Find better values for a bot's parameters."),
    "demo": ("demo.command:demo", "Play house bots in both games; show the leaderboards."),
    "run": ("run.command:run", "Run a tournament file to its end; show the standings."),
    "tournament create": ("tournament.lifecycle:create", "Create a tournament from its file."),
    "tournament enter": ("tournament.entries:enter", "Enter a bot."),
    "tournament start": ("tournament.lifecycle:start", "Start the games, or a held stage."),
    "tournament list": ("tournament.viewing:list_tournaments", "List tournaments."),
    "tournament show": ("tournament.viewing:show", "Show standings and pairings."),
    "tournament watch": ("tournament.viewing:watch", "Follow one to its end."),
    "tournament pause": ("tournament.lifecycle:pause", "Stop the games for now."),
    "tournament resume": ("tournament.lifecycle:resume", "Go on after a pause."),
    "tournament finish": ("tournament.jury:finish", "End a ladder with its standings."),
    "tournament cancel": ("tournament.lifecycle:cancel", "Call one off for good."),
    "tournament withdraw": ("tournament.entries:withdraw", "Take a bot out."),
    "tournament edit": ("tournament.jury:edit", "Change its settings, from its file."),
    "tournament disqualify": (
        "tournament.jury:disqualify",
        "Take a bot and its games out of the standings.",
    ),
    "tournament reinstate": ("tournament.jury:reinstate", "Put a disqualified bot back."),
    "tournament replay": ("tournament.jury:replay", "Play games again."),
    "tournament delete": ("tournament.jury:delete", "Remove an ended one, with its games."),
    "tournament export": ("tournament.export:export", "Write results and games."),
    "tournament archive": ("tournament.lifecycle:archive", "Move records out of Redis."),
    "tournament audit": ("tournament.viewing:audit", "List who did what."),
    "contest create": ("contest.files:create", "Create a contest from its file."),
    "contest edit": ("contest.files:edit", "Change its settings, from its file."),
    "contest list": ("contest.commands:list_contests", "List contests."),
    "contest show": ("contest.commands:show", "Show its dates, your team and the others."),
    "contest roster": ("contest.roster:roster", "Make accounts and teams from a CSV table."),
    "contest join": ("contest.commands:join", "Start a team, or join one by its code."),
    "contest announce": ("contest.commands:announce", "Put a message on its page."),
    "contest extend": ("contest.commands:extend", "Give one team a later deadline."),
    "contest freeze": ("contest.commands:freeze", "Move the deadline to now."),
    "contest final": ("contest.results:final", "Close entry, and play the final."),
    "contest marks": ("contest.results:marks", "Give each person's results against the baselines."),
    "contest sources": ("contest.results:sources", "Fetch each team's bot."),
    "contest publish": ("contest.results:publish", "Write a static site of its results."),
    "match cancel": ("match:cancel", "End one match now, with no winner."),
    "leaderboard": ("leaderboard:leaderboard", "Show the ratings of a game's bots."),
    "games": ("games:games", "List the installed games."),
    "lexicon": ("lexicon:lexicon", "Write a ruleset's word list."),
    "game new": ("game:game_new", "Start a game of your own from a working example."),
    "game check": ("game:game_check", "Look for mistakes in a game's code."),
    "verify": ("verify:verify", "Referee game sheets, records and GCG files."),
    "analyse": ("analyse:analyse", "Show what each move lost against the best one."),
    "rate": ("rate:rate", "Rate the players in a CSV table of results."),
    "sign-up": ("login:sign_up", "Make yourself an account, where that is allowed."),
    "login": ("login:login", "Sign in to a hall, by password or by token."),
    "logout": ("logout:logout", "Forget a saved login."),
    "user add": ("user.add:user_add", "Add a user, or a class from a CSV table."),
    "user list": ("user.commands:user_list", "List the accounts."),
    "user token": ("user.commands:user_token", "Make one more token for a user."),
    "user revoke": ("user.commands:user_revoke", "End a user's tokens and sessions."),
    "user show": ("user.credentials:user_show", "List an account's tokens and sessions."),
    "user password": ("user.credentials:user_password", "Set your password."),
    "user link": ("user.credentials:user_link", "Make a one-time link to set a password."),
    "user sign-out": ("user.credentials:user_sign_out", "End a user's sessions."),
    "user unlink-provider": (
        "user.credentials:user_unlink_provider",
        "Stop signing in by OpenID Connect.",
    ),
    "user role": ("user.changes:user_role", "Change a user's role."),
    "user rename": ("user.changes:user_rename", "Rename a user everywhere."),
    "user delete": ("user.changes:user_delete", "Delete a user, their sources and logs."),
    "user audit": ("user.commands:user_audit", "List who did what outside tournaments."),
    "serve": ("serve:serve", "Run a whole hall on this machine, with its web site."),
    "invite": ("invite:invite", "Let a worker on another machine join `serve`."),
    "referee": ("referee:referee", "Run a referee of a cluster."),
    "coordinator": ("coordinator:coordinator", "Run a coordinator of a cluster."),
    "web": ("web:web", "Run the web site of a cluster."),
    "worker": ("worker:worker", "Run a worker of a cluster, or an invited one."),
    "workers": ("workers:workers", "List a hall's workers, and what they are doing."),
    "health": ("health:health", "Ask a running role whether it makes progress."),
    "backup": ("backup:backup", "Write a whole hall to a file, while play goes on."),
    "restore": ("restore:restore", "Fill an empty hall from a backup."),
    "doctor": ("doctor:doctor", "Say what works here, and how to get the rest."),
}

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000
_ABOUT = """Refereed bot tournaments for Dots and Boxes, Krestoslovitsa and your own games.

Start with `turnhall demo`, or write a bot with `turnhall bot new NAME`.
"""

GROUPS = {
    "bot": "Write, test and enter a bot.",
    "tournament": "Hold a tournament in steps.",
    "contest": "Hold a course's or a club's contest, or take part in one.",
    "match": "Manage single matches.",
    "game": "Write and test a game of your own.",
    "user": "Manage accounts.",
}

# The sections of the top-level help. Each command or group is in exactly one.
SECTIONS = {
    "For everyone": ("demo", "doctor", "games", "leaderboard", "sign-up", "login", "logout"),
    "For bot authors": ("bot", "play", "compare", "tune", "analyse", "lexicon"),
    "For organizers": ("run", "tournament", "contest", "match", "verify", "rate"),
    "For game authors": ("game",),
    "For operators": (
        "serve",
        "user",
        "invite",
        "worker",
        "workers",
        "health",
        "backup",
        "restore",
    ),
    "For operators of a cluster": ("coordinator", "referee", "web"),
}


class _TopLevel(TyperGroup):
    """Typer has sections only with Rich, which is slow to import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(80)) for name in names
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


def _not_loaded() -> None:
    """Stands for a command in the help."""


def _show_version(asked: bool) -> None:
    if asked:
        print(f"turnhall {__version__}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Print the version."
    ),
) -> None:
    """Holds the options that come before any command."""


def _new_typer(help_text: str) -> typer.Typer:
    return typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def build_app(arguments: list[str]) -> typer.Typer:
    """List every command, and load the one that `arguments` name."""
    app = _new_typer(_ABOUT)
    app.callback(cls=_TopLevel)(_root)
    groups = {name: _new_typer(help_text) for name, help_text in GROUPS.items()}
    for name, (target, summary) in COMMANDS.items():
        words = name.split()
        function: Callable[..., None] = _not_loaded
        if arguments[: len(words)] == words:
            module, _, attribute = target.partition(":")
            function = getattr(import_module(f"turnhall.cli.{module}"), attribute)
        parent = groups[words[0]] if len(words) > 1 else app
        parent.command(words[-1], short_help=summary, help=function.__doc__ or summary)(function)
    for name, group in groups.items():
        app.add_typer(group, name=name)
    return app


def _run_command() -> None:
    try:
        build_app(sys.argv[1:])(prog_name="turnhall")
    except SystemExit as leaving:
        # Typer gives a closed pipe the status 1, which from us means that the thing is wrong.
        if isinstance(leaving.__context__, BrokenPipeError):
            raise leaving.__context__ from None
        if sys.stdout:
            sys.stdout.flush()
        raise


def _restart_in_utf8_mode() -> None:
    """Under LC_ALL=C Python can name no Cyrillic file, and that is fixed when it starts.

    The variable reaches the hall's processes too. A locale with a real code page is left alone,
    since its files are named in that.
    """
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})


def main() -> None:
    _restart_in_utf8_mode()
    sys.argv[1:] = command_first(sys.argv[1:], COMMANDS)
    # By default, a tenth of the time for imports goes in looking for garbage that isn't there.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # Children only exec, and gRPC's fork handlers would log noise for each of them.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Our matrices are small, and a BLAS thread for each core would only compete with bots.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    give_each_notice_once()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A closed terminal must not leave a ladder or a comparison running, unless under nohup.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        _run_command()
    except BrokenPipeError:
        # Otherwise Python would fail again as it exits, flushing into the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(128 + signal.SIGPIPE)
    except TurnhallError as error:
        notice(str(error))
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except OSError as error:
        notice(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        sys.exit(2)
    except Exception as error:
        from turnhall.games.faults import game_fault

        if not (fault := game_fault(error)):
            raise
        notice(fault)
        sys.exit(2)
