"""A contest keeps a copy of each baseline, so that its teams can play it and can't read it."""

from collections.abc import Sequence
from functools import partial

from turnhall.bots.params import with_defaults, with_settings
from turnhall.contests.names import BASELINES, handle_of, owner_name
from turnhall.contests.settings import Baseline
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.house import HOUSE_PREFIX
from turnhall_services.lookup.versions import configured, find_player, find_version
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, about
from turnhall_services.store import Store
from turnhall_services.store.documents import HOUSE, Contest, Version, VersionState


def copies_to_make(
    store: Store, contest: str, game: str, baselines: Sequence[Baseline], caller: Caller
) -> list[Version]:
    """Also points each of `baselines` at its copy."""
    copies, handles = [], set[str]()
    for index, baseline in enumerate(baselines):
        with about(f"baselines.{index}"):
            bot = find_player(store, baseline.bot, caller)
            original = _original(bot.newest(), game, caller)
            values = configured(original, bot.settings).values
            baseline.name = clean_name(
                baseline.name or with_settings(original.name, bot.settings), "a baseline's name"
            )
            if (handle := handle_of(baseline.name)).casefold() in handles:
                raise InputError(f'two baselines are called "{baseline.name}". Rename one.')
        handles.add(handle.casefold())
        if original.owner == HOUSE:
            baseline.bot = original.bot
            continue
        copies.append(
            Version(
                owner=owner_name(contest, BASELINES),
                name=handle,
                state=VersionState.CHECKING,
                content_hash=original.content_hash,
                size=original.size,
                games=(game,),
                language=original.language,
                tools=original.tools,
                has_manifest=original.has_manifest,
                placements=original.placements,
                redemptions=original.redemptions,
                # As defaults, so that they are as secret as its source.
                params=with_defaults(original.params, values),
                created_ms=store.now_ms(),
            )
        )
        baseline.bot = copies[-1].bot
    return copies


def _original(version: Version, game: str, caller: Caller) -> Version:
    if version.owner == HOUSE:
        return version
    if not caller.may_see_source_of(version.owner):
        raise NotAllowed(f"{version.reference} is another's bot, so it can't be your baseline.")
    if version.remote or version.state is VersionState.DELETED:
        raise InputError(f"the hall has no files of {version.reference}. Upload the baseline.")
    is_copy = version.owner.endswith(owner_name("", BASELINES))
    if version.games and game not in version.games and not is_copy:
        raise InputError(f"{version.reference} plays {' and '.join(version.games)}, not {game}.")
    return version


def keep_copies(store: Store, copies: Sequence[Version], *, has_new_rules: bool) -> None:
    """Only once the contest is stored, since their checks go by its rules."""

    def choose(copy: Version, earlier: list[Version]) -> Version:
        fit = (VersionState.PASSED, VersionState.CHECKING)
        is_same = earlier and earlier[-1].content_hash == copy.content_hash
        is_same = is_same and earlier[-1].params == copy.params
        return earlier[-1] if is_same and earlier[-1].state in fit and not has_new_rules else copy

    for copy in copies:
        store.storage.hold(store.bots.put(copy.owner, copy.bot, partial(choose, copy)))


def baseline_versions(store: Store, contest: Contest) -> list[Version]:
    """The newest of each, whether or not it has passed."""

    def newest(bot: str) -> Version:
        if bot.startswith(HOUSE_PREFIX):
            return find_version(store, bot)
        owner, _, name = bot.partition("/")
        on_its_way = Version(owner=owner, name=name, state=VersionState.CHECKING)
        return [on_its_way, *store.bots.versions(bot)][-1]

    return [newest(baseline.bot) for baseline in contest.baselines]


def unready(versions: Sequence[Version]) -> list[Version]:
    return [version for version in versions if version.state is not VersionState.PASSED]
