"""Finds the bot and the version that a reference names."""

from typing import NamedTuple

from turnhall.errors import InputError, suggestion
from turnhall.files.names import composed, printable
from turnhall.house import HOUSE_PREFIX, HOUSE_REFERENCES
from turnhall_services.rpc.errors import NotFound, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import HOUSE, Version, VersionState

HOUSE_VERSIONS = [Version(owner=HOUSE, name=name, number=1) for name in HOUSE_REFERENCES]


class NamedBot(NamedTuple):
    versions: list[Version]
    """All of the bot's, oldest first."""
    pinned: Version | None
    """The one that the reference gave after "@"."""

    def to_play(self, game: str) -> Version:
        """The pinned version, or the last that passed its check."""
        passed = [v for v in self.versions if v.state is VersionState.PASSED and not v.unchecked]
        version = self.pinned or (passed or self.versions)[-1]
        if version.state is VersionState.CHECKING:
            raise WrongState(f"{version.reference} is still being checked.")
        if version.state is VersionState.FAILED:
            raise WrongState(f"{version.reference} failed its check, so it can't play.")
        if not (self.pinned or passed):
            raise WrongState(f"{version.bot} was never submitted. Name {version.reference}.")
        if version.games and game not in version.games:
            raise InputError(
                f"{version.reference} plays {' and '.join(version.games)}, not {game}."
            )
        return version


def find_bot(store: Store, reference: str) -> NamedBot:
    """Read "house:NAME" or "OWNER/NAME[@VERSION]"."""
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
        user = store.accounts.get(owner)
        versions = store.bots.versions(f"{user.name}/{name}") if user else []
        if not versions:
            raise NotFound("bot", bot, " `turnhall bot list` shows them all.")
    pinned = [version for version in versions if str(version.number) == number]
    if at and not pinned:
        advice = f" The newest of {printable(bot)} is {len(versions)}."
        raise NotFound("version", reference, advice)
    return NamedBot(versions, pinned[0] if pinned else None)


def find_version(store: Store, reference: str) -> Version:
    """The version given after "@", or else the newest."""
    bot = find_bot(store, reference)
    return bot.pinned or bot.versions[-1]
