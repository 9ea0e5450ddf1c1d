"""Creating and editing a contest, and the steps of its life."""

import secrets
from typing import NamedTuple

from msgspec.structs import asdict

from turnhall.client.contest_protos import contest_settings_from_message
from turnhall.contests.names import contest_name
from turnhall.contests.settings import (
    CODE,
    ContestSettings,
    check_announcement,
    check_contest_settings,
)
from turnhall.errors import InputError, OptionError
from turnhall.tournaments.plan import check_plan
from turnhall.v1 import contests_pb2 as pb
from turnhall_services.coordinator.contests import baselines, teams
from turnhall_services.coordinator.contests.team_bots import entered_bots, has_any_upload
from turnhall_services.coordinator.times import LAST_TIME_MS, check_is_ahead
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.rpc.access import PEOPLE, Caller
from turnhall_services.rpc.errors import NotAllowed, NotFound, OverLimit, Taken, WrongState, about
from turnhall_services.store import Store
from turnhall_services.store.documents import (
    Announcement,
    Contest,
    EventState,
    StoredRuleset,
    Version,
    VersionState,
)
from turnhall_services.store.ids import new_secret

_MAX_ANNOUNCEMENTS = 200
# Settings whose key in a contest file is another.
_FILE_KEYS = {
    "deadline_ms": "deadline",
    "opens_ms": "opens",
    "pages": "page",
    "entrants_only": "visibility",
}


class _Wanted(NamedTuple):
    settings: ContestSettings
    ruleset: StoredRuleset
    copies: list[Version]


def _checked(
    store: Store, schedules: Schedules, message: pb.ContestSettings, caller: Caller
) -> _Wanted:
    with about("name"):
        name = contest_name(message.name)
        name = known.name if (known := store.contests.get(name)) else name
    with about("game"):
        frozen = schedules.rulesets.freeze(message.final.ruleset, caller)
    ruleset = schedules.rulesets.thaw(frozen)
    settings = contest_settings_from_message(message, ruleset)
    settings.name = name
    check_contest_settings(settings, ruleset)
    with about("assistants"):
        settings.assistants = sorted({_person(store, each) for each in settings.assistants})
    copies = baselines.copies_to_make(store, name, frozen.game, settings.baselines, caller)
    return _Wanted(settings, frozen, copies)


def _person(store: Store, name: str) -> str:
    user = store.accounts.get(name.strip())
    if user is None or user.role not in PEOPLE:
        raise NotFound("user", name, " Add the assistant's account first.")
    return user.name


def create(
    store: Store, schedules: Schedules, request: pb.CreateContestRequest, caller: Caller
) -> Contest:
    settings, ruleset, copies = _checked(store, schedules, request.settings, caller)
    check_is_ahead("deadline", settings.deadline_ms, store.now_ms())
    if settings.join == CODE and not settings.code:
        settings.code = teams.new_code()
    request_key = caller.scoped("request_id", request.request_id) or secrets.token_hex(16)
    contest = Contest(
        **asdict(settings),
        organizer=caller.name,
        ruleset=ruleset,
        secret=new_secret(),
        request_key=request_key,
        created_ms=store.now_ms(),
    )
    stored = store.contests.create(contest)
    if stored.request_key != request_key:
        states = {version.state for version in baselines.baseline_versions(store, stored)}
        # Its organizer has mended the baseline that kept it from opening, and tries again.
        if not stored.is_ready and VersionState.FAILED in states:
            return edit(store, schedules, stored, request.settings, caller)[0]
        with about("name"):
            raise Taken(f"there already is a contest {stored.name}. Edit it, or name this anew.")
    store.storage.hold(stored)
    baselines.keep_copies(store, copies, has_new_rules=False)
    return stored


def edit(
    store: Store,
    schedules: Schedules,
    contest: Contest,
    message: pb.ContestSettings,
    caller: Caller,
) -> tuple[Contest, list[str]]:
    """Return the contest, and the keys that changed."""
    if message.name.strip().casefold() != contest.name.casefold():
        raise OptionError("name", f"this is {contest.name}, and a contest's name can't change.")
    wanted = _checked(store, schedules, message, caller)
    has_new_rules = wanted.ruleset.id != contest.ruleset.id
    played = baselines.baseline_versions(store, contest)
    changed: list[str] = []

    def apply(stored: Contest) -> None:
        _refuse_if_uploaded(store, stored, wanted)
        values = _new_values(store, stored, wanted.settings, caller)
        changed[:] = ["game"] * has_new_rules + [_FILE_KEYS.get(key, key) for key in values]
        if "deadline_ms" in values:
            stored.planned_deadline_ms = 0
        for key, value in values.items():
            setattr(stored, key, value)
        stored.ruleset = wanted.ruleset
        teams.check_teams(stored)
        if 0 < stored.final.starts_ms < stored.closes_ms and not stored.closed_ms:
            raise OptionError("final.starts", "the final can't start before an extension ends.")

    contest = store.contests.change(contest.name, apply)
    store.storage.hold(contest)
    baselines.keep_copies(store, wanted.copies, has_new_rules=has_new_rules)
    now_played = baselines.baseline_versions(store, contest)
    if [each.reference for each in played] != [each.reference for each in now_played]:
        changed += ["baselines"] * ("baselines" not in changed)
        contest = store.contests.change(contest.name, _touch)
    return contest, changed


def _refuse_if_uploaded(store: Store, stored: Contest, wanted: _Wanted) -> None:
    """Some edits end with the first upload, even one that is still being unpacked."""
    hides = wanted.settings.entrants_only and not stored.entrants_only
    if not hides and wanted.ruleset.id == stored.ruleset.id:
        return
    if not has_any_upload(store, stored):
        return
    if hides:
        raise OptionError(
            "visibility",
            "a contest can't be hidden once a team has uploaded: its games are public.",
        )
    raise OptionError("game", "the game and its rules can't change once a team has uploaded.")


def _touch(contest: Contest) -> None:
    """So that the director looks at it again, even if it was settled."""
    contest.revision += 1


def _new_values(
    store: Store, stored: Contest, wanted: ContestSettings, caller: Caller
) -> dict[str, object]:
    values, now_ms = asdict(wanted), store.now_ms()
    # A form gives whole seconds.
    if wanted.deadline_ms // 1000 in (
        stored.deadline_ms // 1000,
        stored.planned_deadline_ms // 1000,
    ):
        del values["deadline_ms"], values["utc_offset_minutes"]
        if wanted.opens_ms >= stored.deadline_ms:
            del values["opens_ms"]
    if wanted.join == CODE and not wanted.code:
        values["code"] = stored.code or teams.new_code()
    values = {key: value for key, value in values.items() if getattr(stored, key) != value}
    if "assistants" in values and not caller.is_staff:
        with about("assistants"):
            raise NotAllowed("only an organizer changes who assists.")
    if "deadline_ms" in values and stored.closed_ms:
        raise OptionError("deadline", "the final has been called, so the deadline can't change.")
    if "final" in values and _has_final(store, stored):
        raise OptionError(
            "final",
            "the final is under way, so its schedule and the clock can't change here. Edit that "
            "tournament, or cancel it first.",
        )
    if "deadline_ms" in values:
        check_is_ahead("deadline", wanted.deadline_ms, now_ms)
    if wanted.final.starts_ms not in (0, stored.final.starts_ms):
        check_is_ahead("final.starts", wanted.final.starts_ms, now_ms)
    return values


def announce(contest: Contest, text: str, now_ms: int) -> None:
    text = check_announcement(text)
    if contest.announcements and contest.announcements[-1].text == text:
        return
    if len(contest.announcements) >= _MAX_ANNOUNCEMENTS:
        raise OverLimit(f"a contest has at most {_MAX_ANNOUNCEMENTS} announcements.")
    contest.announcements.append(Announcement(now_ms, text))


def extend(contest: Contest, name: str, until_ms: int, now_ms: int) -> None:
    team = teams.team_named(contest, name)
    if contest.closed_ms:
        raise WrongState(
            f"the final of {contest.name} has been called, so entry is closed for all."
        )
    if not max(now_ms, contest.deadline_ms - 1) < until_ms <= LAST_TIME_MS:
        raise InputError("an extension ends in the future, and not before the deadline.")
    if 0 < contest.final.starts_ms < until_ms:
        raise InputError("the final starts before then. Move its start first.")
    team.until_ms = until_ms


def _has_final(store: Store, contest: Contest) -> bool:
    final = store.tournaments.event(contest.final_id)
    return final is not None and final.state is not EventState.CANCELLED


def call_final(store: Store, contest: Contest) -> None:
    """Close entry for all. The director creates the final, or a new one if that was called off."""
    if _has_final(store, contest):
        return
    bots = entered_bots(store, contest)
    try:
        check_plan(contest.final.plan, sum(bool(bot.playing or bot.awaited) for bot in bots))
    except OptionError as error:
        raise WrongState(f"the final can't be played, so nothing was closed: {error}") from None
    now_ms = store.now_ms()
    contest.freeze(now_ms)
    for team in contest.teams:
        team.until_ms = min(team.until_ms, now_ms - 1)
    contest.closed_ms, contest.final_id = contest.closed_ms or now_ms, ""
