"""Who may add a version to a team's bot, and when."""

from datetime import UTC, datetime, timedelta, timezone
from functools import partial

from msgspec.structs import replace

from turnhall.contests.settings import OPEN
from turnhall.errors import InputError
from turnhall.runtime.limits import DAY_MS
from turnhall_services.coordinator.contests import teams
from turnhall_services.coordinator.contests.team_bots import has_uploaded
from turnhall_services.lookup.contests import find_contest
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, OverLimit, RpcError, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import Contest, Team, Version


def _allowed_delay_ms(store: Store, contest: Contest) -> int:
    """How late an upload that was sent in time may arrive. 0 if an organizer closed entry."""
    is_frozen = contest.planned_deadline_ms and contest.closes_ms == contest.deadline_ms
    return 0 if is_frozen or contest.closed_ms else store.timings.upload_delay_ms


def last_arrival_ms(store: Store, contest: Contest) -> int:
    return contest.closes_ms + _allowed_delay_ms(store, contest)


def join(store: Store, contest: Contest, caller: Caller, code: str = "", name: str = "") -> Contest:
    def edit(stored: Contest) -> None:
        uploaded = partial(has_uploaded, store, stored)
        teams.join(stored, caller.name, code, name, store.now_ms(), uploaded)

    return store.contests.change(contest.name, edit)


def day_start_ms(contest: Contest, now_ms: int) -> int:
    return now_ms - (now_ms + contest.utc_offset_minutes * 60_000) % DAY_MS


def submissions_left(contest: Contest, versions: list[Version], now_ms: int) -> int:
    """Meaningless if the contest has no daily limit."""
    today = sum(version.created_ms >= day_start_ms(contest, now_ms) for version in versions)
    return max(0, contest.submissions_per_day - today)


def why_closed(contest: Contest, team: Team, now_ms: int) -> RpcError | None:
    if not contest.is_ready:
        return WrongState(f"{contest.name} opens once its baselines have passed their checks.")
    if now_ms < contest.opens_ms:
        return WrongState(f"{contest.name} opens on {_time_text(contest, contest.opens_ms)}.")
    if now_ms > (deadline_ms := contest.deadline_of(team)):
        return WrongState(
            f"the deadline of {contest.name} passed on {_time_text(contest, deadline_ms)}."
        )
    return None


def why_none_left(contest: Contest, versions: list[Version], now_ms: int) -> RpcError | None:
    if not contest.submissions_per_day or submissions_left(contest, versions, now_ms):
        return None
    return OverLimit(
        f"{contest.name} takes {contest.submissions_per_day} a day from each team, and today's "
        f"uploads are used up. The next day begins on "
        f"{_time_text(contest, day_start_ms(contest, now_ms) + DAY_MS)}."
    )


def _time_text(contest: Contest, time_ms: int) -> str:
    zone = timezone(timedelta(minutes=contest.utc_offset_minutes))
    try:
        return f"{datetime.fromtimestamp(time_ms / 1000, zone):%Y-%m-%d, %H:%M:%S %Z}"
    except (OverflowError, ValueError):
        return f"{datetime.fromtimestamp(time_ms / 1000, UTC):%Y-%m-%d, %H:%M:%S} UTC"


class TeamUpload:
    """Where anyone may join, a first upload starts a team of one."""

    def __init__(self, store: Store, contest_name: str, caller: Caller) -> None:
        contest = find_contest(store, contest_name, caller, to_join=True)
        if contest.join == OPEN and not contest.team_of(caller.name):
            contest = join(store, contest, caller)
        self._store = store
        self._caller = caller
        self._contest = contest
        self.owner = contest.owner_of(self._team())

    def _team(self) -> Team:
        if team := self._contest.team_of(self._caller.name):
            return team
        raise NotAllowed(
            f"{self._caller.name} is in no team of {self._contest.name}. "
            "Join it first, or ask an organizer for a place on its roster."
        )

    def adopt(self, version: Version, waited_ms: int = 0) -> Version:
        """Call it while the store knows of the upload, so that a freeze can't pass it by."""
        contest = self._contest = self._store.contests.get(self._contest.name) or self._contest
        team, game = self._team(), contest.ruleset.game
        if version.unchecked:
            raise InputError("every version in a contest is checked.")
        if version.remote and not contest.final.allow_remote:
            raise NotAllowed(f"{contest.name} allows no remote bots. Upload the bot's files.")
        if version.games and game not in version.games:
            raise InputError(f"this bot plays {' and '.join(version.games)}, not {game}.")
        return replace(
            version,
            owner=contest.owner_of(team),
            name=team.handle,
            games=(game,),
            uploader=self._caller.name,
            created_ms=version.created_ms - min(waited_ms, _allowed_delay_ms(self._store, contest)),
        )

    def admit(self, version: Version, earlier: list[Version], *, is_new: bool) -> None:
        """A remote bot may connect again after the deadline, as the version that it was."""
        contest, now_ms = self._contest, version.created_ms
        if (is_new or not version.remote) and (error := why_closed(contest, self._team(), now_ms)):
            raise error
        if is_new and (error := why_none_left(contest, earlier, now_ms)):
            raise error
        if is_new and earlier and now_ms < earlier[-1].created_ms:
            raise WrongState("your team has sent a later upload meanwhile, and that one counts.")
