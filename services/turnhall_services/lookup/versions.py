"""Finds the bot and the version that a reference names."""

from typing import NamedTuple

from msgspec.structs import replace

from turnhall.bots.params import parse_settings, split_settings
from turnhall.contests.names import contest_of
from turnhall.errors import InputError, suggestion
from turnhall.files.names import composed, printable
from turnhall.house import HOUSE_PREFIX, HOUSE_REFERENCES
from turnhall_services.lookup.contests import is_contest_visible
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, NotFound, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import (
    DELETED_USER,
    HOUSE,
    EventState,
    Tournament,
    Version,
    VersionState,
)

HOUSE_VERSIONS = [Version(owner=HOUSE, name=name, number=1) for name in HOUSE_REFERENCES]


class NamedBot(NamedTuple):
    versions: list[Version]
    """All of the bot's, oldest first."""
    pinned: Version | None
    """The one that the reference gave after "@"."""
    settings: str = ""
    """Of its parameters, such as `depth=4`."""

    def newest(self) -> Version:
        """Or the pinned one."""
        kept = [version for version in self.versions if version.state is not VersionState.DELETED]
        return self.pinned or (kept or self.versions)[-1]

    def to_play(
        self,
        game: str,
        submitted_by_ms: int = 0,
        *,
        can_wait: bool = False,
        allow_remote: bool = True,
    ) -> Version:
        """The pinned version, or the last that passed its check in this game.

        Given a time, it is the last submitted by then. With `can_wait`, it may await its check.
        """

        def fault(version: Version) -> InputError | None:
            if version.state is VersionState.CHECKING and not can_wait:
                return WrongState(f"{version.reference} is still being checked.")
            if version.remote and not allow_remote:
                return WrongState(f"{version.reference} is a remote bot, which can't play here.")
            return _fault(version, game, submitted_by_ms, is_pinned=bool(self.pinned))

        submitted = [version for version in self.versions if not version.unchecked]
        candidates = [self.pinned] if self.pinned else (submitted or self.versions)[::-1]
        version = next((each for each in candidates if not fault(each)), candidates[0])
        if error := fault(version):
            raise error
        return configured(version, self.settings)

    def to_play_in(self, tournament: Tournament, now_ms: int) -> Version:
        """The version that it would take now. Before its start, that may await its check."""
        can_wait = tournament.state is EventState.CREATED and not tournament.experiment
        return self.to_play(
            tournament.ruleset.game,
            tournament.cutoff_ms(now_ms) if can_wait else tournament.deadline_ms,
            can_wait=can_wait,
            allow_remote=tournament.allow_remote,
        )


def configured(version: Version, settings: str) -> Version:
    if not settings:
        return version
    return replace(version, values=parse_settings(version.params, settings, version.reference))


def _fault(
    version: Version, game: str, submitted_by_ms: int, *, is_pinned: bool
) -> InputError | None:
    if version.state is VersionState.DELETED:
        return WrongState(f"{version.reference} was deleted.")
    if version.state is VersionState.FAILED:
        return WrongState(f"{version.reference} failed its check, so it can't play.")
    if version.unchecked and not is_pinned:
        return WrongState(f"{version.bot} was never submitted. Name {version.reference}.")
    if version.games and game not in version.games:
        return InputError(f"{version.reference} plays {' and '.join(version.games)}, not {game}.")
    if not is_pinned and 0 < submitted_by_ms < version.created_ms:
        return WrongState(f"{version.reference} was submitted after entry had closed.")
    return None


def is_visible(version: Version, caller: Caller | None) -> bool:
    return caller is None or not version.private or caller.may_see_source_of(version.owner)


def find_bot(store: Store, reference: str, caller: Caller | None = None) -> NamedBot:
    """Read "house:NAME" or "OWNER/NAME[@VERSION]", as the caller may see it. With none, whole."""
    reference = composed(reference.strip())
    bot, at, number = reference.partition("@")
    owner, slash, name = bot.partition("/")
    if bot.lower().startswith(HOUSE_PREFIX):
        versions = [version for version in HOUSE_VERSIONS if version.name == bot.lower()]
        if not versions:
            names = [version.name for version in HOUSE_VERSIONS]
            advice = f"{suggestion(bot[:60], names)} The house bots are {', '.join(names)}."
            raise NotFound("bot", bot, advice)
    elif not slash:
        raise NotFound("bot", reference, " Write house:NAME or OWNER/NAME[@VERSION].")
    else:
        owner = _owner_named(store, owner, caller)
        versions = store.bots.versions(f"{owner}/{name}") if owner else []
        versions = [version for version in versions if is_visible(version, caller)]
        if not versions:
            raise NotFound("bot", bot, " `turnhall bot list` shows them all.")
    pinned = [version for version in versions if str(version.number) == number]
    if at and not pinned:
        advice = f" The newest of {printable(bot)} is {versions[-1].number}."
        raise NotFound("version", reference, advice)
    return NamedBot(versions, pinned[0] if pinned else None)


def find_player(
    store: Store, text: str, caller: Caller | None = None, *, has_played: bool = False
) -> NamedBot:
    """As `find_bot`, and it may have settings after it: "anna/mine,depth=4".

    With `has_played` those are of earlier games, and so anyone may name them.
    """

    def exists(reference: str) -> bool:
        try:
            return bool(find_bot(store, reference, caller))
        except NotFound:
            return False

    reference, settings = split_settings(composed(text.strip()), exists)
    bot = find_bot(store, reference, caller)
    owner = bot.versions[0].owner
    # Its parameters are part of its source, and might make it give that away.
    may_set = has_played or owner == HOUSE or not caller or caller.may_see_source_of(owner)
    if settings and not may_set:
        raise NotAllowed("only its owner and the organizers set a bot's parameters.")
    return bot._replace(settings=settings)


def _owner_named(store: Store, name: str, caller: Caller | None) -> str:
    """As it is stored. Empty if there is none, or it is in a contest that the caller can't see."""
    if not contest_of(name):
        user = store.accounts.get(name)
        return user.name if user else name if DELETED_USER.fullmatch(name) else ""
    if caller is None:
        return name
    contest = store.contests.get(contest_of(name))
    return name if contest and is_contest_visible(contest, caller) else ""


def find_version(store: Store, reference: str, caller: Caller | None = None) -> Version:
    """The version given after "@", or else the newest."""
    return find_bot(store, reference, caller).newest()
