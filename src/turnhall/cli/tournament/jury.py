"""`turnhall tournament edit|disqualify|reinstate|replay|finish|delete`."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import (
    DataOption,
    EntrantArgument,
    JsonFlag,
    NoSandboxFlag,
    RuleOptions,
    ServerOption,
    TomlFileArgument,
    TournamentArgument,
    WorkersOption,
)
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.tournaments import steps
from turnhall.cli.common.tournaments.following import Follower
from turnhall.cli.common.tournaments.packing import pack_bots
from turnhall.cli.common.views import corrections as views
from turnhall.cli.common.views.standings import heading, print_report
from turnhall.cli.common.views.tournament_json import report_json
from turnhall.cli.tournament.lifecycle import say_if_nothing_plays
from turnhall.client import HallClient, Refused
from turnhall.client.calls import list_workers
from turnhall.client.tournament_files import create_request, placed_refusal
from turnhall.errors import InputError
from turnhall.games.rulesets import parse_rule_options, ruleset_id
from turnhall.tournaments.file import placed, read_tournament_file
from turnhall.v1 import jury_pb2 as pb
from turnhall.v1 import tournaments_pb2

Request = pb.CorrectTournamentRequest
Effects = pb.CorrectTournamentResponse

Reason = Annotated[
    str, Option(metavar="TEXT", help="Shown on the tournament's page.", show_default=False)
]
DryRun = Annotated[bool, Option("--dry-run", help="Only say what would change.")]
Dependents = Annotated[
    bool,
    Option(
        "--dependents",
        help="Also redo later pairings, if the corrected results would pair other bots.",
    ),
]
NoWait = Annotated[
    bool, Option("--no-wait", help="Don't wait for a finished tournament's new games.")
]


def edit(
    tournament: TournamentArgument,
    file: TomlFileArgument,
    reason: Reason = "",
    dry_run: DryRun = False,
    rule: RuleOptions = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Apply an edited tournament file. Settings that can no longer change are listed."""
    described = read_tournament_file(file, parse_rule_options(rule), has_bots=True)
    with open_hall(server, data) as client:
        now = steps.fetch_report(client, tournament).tournament
        takes_files = now.state == tournaments_pb2.TOURNAMENT_STATE_CREATED and not dry_run
        bundles = pack_bots(described) if takes_files else {}
        references = [
            steps.upload(client, bundles[bot.path], bot.own_name or bot.name)
            if bot.path and bundles
            else ("" if bot.path else bot.reference)
            for bot in described.bots
        ]
        whole = create_request(client, described, references)
        if "name" not in described.document.data:
            whole.settings.name = now.settings.name
        former = described.recipe.build_former()
        if former and ruleset_id(former) == now.settings.ruleset.id:
            # The game's defaults have changed since it was made, and the file has not.
            whole.settings.ruleset.CopyFrom(now.settings.ruleset)
        wanted = pb.EditCorrection(settings=whole.settings, seed=whole.seed, entries=whole.entries)
        request = Request(tournament_id=now.id, reason=reason, dry_run=dry_run, edit=wanted)
        try:
            effects = _send(client, request)
        except Refused as refusal:
            is_about_file = refusal.field not in ("", "reason")
            raise (placed_refusal(described, refusal) if is_about_file else refusal) from None
        fixed = [
            str(placed(described.document, each.key, views.fixed_text(each)))
            for each in effects.settings
            if each.fixed_since
        ]
        if fixed and not (effects.changed or dry_run):
            raise InputError("\n".join([*fixed, "Nothing was changed."]))
        _show(client, request, effects, as_json=as_json)
        for line in fixed:
            notice(line)


def _bot_command(kind: str, help_text: str) -> Callable[..., None]:
    def command(
        tournament: TournamentArgument,
        bot: EntrantArgument,
        reason: Reason = "",
        dry_run: DryRun = False,
        dependents: Dependents = False,
        no_wait: NoWait = False,
        workers: WorkersOption = None,
        no_sandbox: NoSandboxFlag = False,
        server: ServerOption = None,
        data: DataOption = None,
        as_json: JsonFlag = False,
    ) -> None:
        if not bot:
            raise InputError("name a bot.")
        request = Request(
            tournament_id=tournament, reason=reason, dry_run=dry_run, dependents=dependents
        )
        setattr(request, kind, bot)
        _correct(request, server, data, as_json, not no_wait, workers, no_sandbox)

    command.__doc__ = help_text
    return command


disqualify = _bot_command(
    "disqualify", "Take a bot and its games out of the standings and ratings. Its row comes last."
)
reinstate = _bot_command("reinstate", "Put a disqualified bot and its games back.")


def replay(
    tournament: TournamentArgument,
    games: Annotated[
        list[int] | None,
        Option("--game", metavar="N", min=0, max=2**31 - 1, help="By number, from 0. Repeatable."),
    ] = None,
    bot: Annotated[
        str, Option("--bot", metavar="BOT", help="This bot's games.", show_default=False)
    ] = "",
    cause: Annotated[
        str,
        Option(
            "--cause",
            metavar="CAUSE",
            help="Games forfeited for this cause, such as timeout. With --bot, only its own.",
            show_default=False,
        ),
    ] = "",
    reason: Reason = "",
    dry_run: DryRun = False,
    dependents: Dependents = False,
    no_wait: NoWait = False,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Play games again, on the same deals. The old records stay readable.

    With only --dependents, redo the later pairings that earlier corrections have made wrong.
    """
    if not (games or bot or cause or dependents):
        raise InputError("say what to replay: --game, --bot, --cause or --dependents.")
    request = Request(
        tournament_id=tournament,
        reason=reason,
        dry_run=dry_run,
        dependents=dependents,
        replay=pb.ReplayCorrection(games=games, bot=bot, cause=cause),
    )
    _correct(request, server, data, as_json, not no_wait, workers, no_sandbox)


def _ending_command(kind: str, help_text: str) -> Callable[..., None]:
    def command(
        tournament: TournamentArgument,
        reason: Reason = "",
        dry_run: DryRun = False,
        server: ServerOption = None,
        data: DataOption = None,
        as_json: JsonFlag = False,
    ) -> None:
        request = Request(tournament_id=tournament, reason=reason, dry_run=dry_run)
        getattr(request, kind).SetInParent()
        _correct(request, server, data, as_json)

    command.__doc__ = help_text
    return command


finish = _ending_command("finish", "End a ladder with its standings. Games in play don't count.")
delete = _ending_command(
    "delete", "Remove an ended tournament, its games and its part in the ratings."
)


def _send(client: HallClient, request: Request) -> Effects:
    request.request_id = secrets.token_hex(16)
    return client.jury.CorrectTournament(request)


def _correct(
    request: Request,
    server: str | None,
    data: Path | None,
    as_json: bool,
    waits: bool = False,
    workers: int | None = None,
    no_sandbox: bool = False,
) -> None:
    """A finished tournament that is given new games is followed to its end again."""
    may_play = waits and not request.dry_run and (request.dependents or request.HasField("replay"))
    with open_hall(server, data, plays=may_play, workers=workers, no_sandbox=no_sandbox) as client:
        before = steps.fetch_report(client, request.tournament_id).tournament
        # By id, since a repeated deletion by name would find an older tournament.
        request.tournament_id = before.id
        effects = _send(client, request)
        was_finished = before.state == tournaments_pb2.TOURNAMENT_STATE_FINISHED
        follows = may_play and effects.changed and was_finished
        if follows and (steps.is_local(client) or list_workers(client)):
            if not as_json:
                views.print_correction(request, effects)
            report = Follower(client, before.id, data).follow()
            if as_json:
                print_json(report_json(report) | _outcome_json(request, effects))
            else:
                say()
                print_report(report, as_json=False)
        else:
            _show(client, request, effects, as_json=as_json)


def _show(client: HallClient, request: Request, effects: Effects, *, as_json: bool) -> None:
    is_gone = request.HasField("delete") and not request.dry_run
    report = None if is_gone else steps.fetch_report(client, effects.tournament_id)
    if as_json:
        gone = {"id": effects.tournament_id, "name": effects.tournament_name, "state": "deleted"}
        print_json((report_json(report) if report else gone) | _outcome_json(request, effects))
    else:
        views.print_correction(request, effects)
        if report and effects.changed and not request.dry_run:
            say(f"\n{heading(report.tournament)}")
    is_running = report and report.tournament.state == tournaments_pb2.TOURNAMENT_STATE_RUNNING
    if report and is_running and not request.dry_run:
        say_if_nothing_plays(client, report.tournament)


def _outcome_json(request: Request, effects: Effects) -> dict[str, object]:
    changes = views.effects_json(effects)
    return {"dry_run": request.dry_run, "changed": effects.changed, "changes": changes}
