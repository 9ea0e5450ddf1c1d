"""Writes a static site: it starts at the front page, and follows each link that it can serve.

index.html
html/TOURNAMENT/standings.html, crosstable-rows2.html, games-entrant7.html, ...
html/TOURNAMENT/matches/MATCH.html
html/rules/GAME.html
html/static/
"""

import json
import shutil
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import SplitResult, parse_qs, urljoin, urlsplit

from grpc import StatusCode
from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.client import HallClient, Refused
from turnhall.errors import InputError
from turnhall_services.web.assets import static_paths
from turnhall_services.web.games import rules_text
from turnhall_services.web.languages.catalog import CATALOGS
from turnhall_services.web.languages.choosing import CHOSEN
from turnhall_services.web.languages.for_scripts import catalog_module
from turnhall_services.web.pages import rules
from turnhall_services.web.pages.publishing import pages
from turnhall_services.web.pages.publishing.markup import for_a_folder
from turnhall_services.web.pages.publishing.snapshot import Snapshot
from turnhall_services.web.pages.rendering import render
from turnhall_services.web.visit import Visit

DEFAULT_REPLAYS = 2000
_INDEX = "index.html"
_STATIC = "html/static"
_PAGERS = ("page", "rows", "columns", "tables")
_NUMBERED = ("stage", "group", "part", "round", "entrant", *_PAGERS)


class FrontPage(NamedTuple):
    """A template that extends base.html. It links as on the live site: `/tournaments/ID`."""

    template: str
    context: Mapping[str, object]
    address: str = "/"
    """Where the live site has this page. Links to there lead to it."""


class Published(NamedTuple):
    name: str
    games: int
    listed_games: int
    replays: int
    is_public: bool

    def notices(self) -> list[str]:
        """What whoever publishes it should know."""
        notices = []
        if self.listed_games < self.games:
            notices.append(f"The pages of {self.name} list its last {self.listed_games:,} games.")
        if self.replays < self.listed_games:
            notices.append(
                f"{self.replays:,} of the {self.games:,} games of {self.name} have a replay. "
                "--replays sets how many."
            )
        if not self.is_public:
            notices.append(
                f"{self.name} is private, but anyone who gets these pages can read them."
            )
        return notices


def write_site(
    hall: HallClient,
    tournament_ids: Sequence[str],
    folder: Path,
    front: FrontPage | None = None,
    max_replays: int | None = None,
) -> list[Published]:
    """Write `index.html` and `html/` into an empty folder.

    With no `front`, the first tournament's page is the front page. `max_replays` is for each
    tournament. Forms are left out, and a link to a page that the folder lacks becomes plain text.
    """
    most = DEFAULT_REPLAYS if max_replays is None else max_replays
    snapshots = [Snapshot(hall, each, most) for each in tournament_ids]
    _Writer(folder, snapshots, front).write()
    _write_static(folder / _STATIC)
    return [
        Published(
            each.report.tournament.settings.name,
            each.game_count,
            len(each.games),
            len(each.replay_ids),
            each.is_public,
        )
        for each in snapshots
    ]


class _PageFile(NamedTuple):
    file: str
    handler: Callable[[Visit], Response]
    snapshot: Snapshot | None = None
    query: Mapping[str, str] = {}
    fragment: str = ""


class _Writer:
    def __init__(self, folder: Path, snapshots: list[Snapshot], front: FrontPage | None) -> None:
        self._folder = folder
        self._snapshots = {each.id: each for each in snapshots}
        if front:
            self._home = front.address
            self._front = _PageFile(
                _INDEX, lambda visit: render(visit, front.template, **front.context)
            )
        else:
            self._home = f"/tournaments/{snapshots[0].id}"
            self._front = _PageFile(_INDEX, pages.TABS[""], snapshots[0])
        self._exists = {_INDEX: True}
        # Each page's file and live path. Pages wait on disk, since they can be many and large.
        self._unlinked: deque[tuple[str, str]] = deque()

    def write(self) -> None:
        self._render(self._front, self._home)
        for tournament_id in self._snapshots:
            self._file_for(urlsplit(f"/tournaments/{tournament_id}"))
        while self._unlinked:
            file, path = self._unlinked.popleft()
            root = "../" * file.count("/")
            page = (self._folder / file).read_text("utf-8")
            page = for_a_folder(page, root + _STATIC, partial(self._relink, path, root))
            (self._folder / file).write_text(page, "utf-8")

    def _relink(self, path: str, root: str, target: str) -> str | None:
        if target.startswith("#"):
            return target
        try:
            address = urlsplit(target if target.startswith("/") else urljoin(path, target))
        except ValueError:
            return None
        if address.scheme or address.netloc:
            return address._replace(scheme=address.scheme or "https").geturl()
        file = self._file_for(address)
        return file and root + file

    def _file_for(self, address: SplitResult) -> str | None:
        """Renders the page, if this is the first link to it."""
        if (page := self._page_at(address)) is None:
            return None
        if page.file not in self._exists:
            self._exists[page.file] = self._render_if_found(page, address.path)
        if not self._exists[page.file]:
            return None
        fragment = page.fragment or address.fragment
        return f"{page.file}#{fragment}" if fragment else page.file

    def _render_if_found(self, page: _PageFile, path: str) -> bool:
        """An organizer's text can link to a round or a game that there never was."""
        try:
            self._render(page, path)
        except (HTTPException, InputError):
            return False
        except Refused as refusal:
            if refusal.code != StatusCode.NOT_FOUND:
                raise
            return False
        return True

    def _render(self, page: _PageFile, path: str) -> None:
        response = page.handler(pages.PublishedVisit(path, page.query, page.snapshot))
        (self._folder / page.file).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / page.file).write_bytes(response.body)
        self._unlinked.append((page.file, path))

    def _page_at(self, address: SplitResult) -> _PageFile | None:
        if address.path == "/" or (address.path == self._home and not address.query):
            return self._front
        match address.path.split("/")[1:]:
            case ["matches", match_id]:
                snapshot = self._snapshots.get(match_id.partition("-")[0])
                if snapshot and match_id in snapshot.replay_ids:
                    replay = partial(pages.replay, snapshot=snapshot, match_id=match_id)
                    return _PageFile(f"html/{snapshot.id}/matches/{match_id}.html", replay)
            case ["tournaments", tournament_id, *tab] if tournament_id in self._snapshots:
                return _tab(self._snapshots[tournament_id], "/".join(tab), parse_qs(address.query))
            case ["rules"]:
                return _PageFile("html/rules/index.html", partial(rules.chapter_page, game=""))
            case ["rules", game] if rules_text(game):
                # Windows allows no colon in a file's name.
                file = f"html/rules/{game.replace(':', '-')}.html"
                return _PageFile(file, partial(rules.chapter_page, game=game))
        return None


def _tab(snapshot: Snapshot, tab: str, given: Mapping[str, list[str]]) -> _PageFile | None:
    handler = partial(pages.games, snapshot=snapshot) if tab == "games" else pages.TABS.get(tab)
    if handler is None:
        return None
    query = {
        name: given[name][0]
        for name in _NUMBERED
        if name in given and not (name in _PAGERS and given[name] == ["1"])
    }
    if given.get("forfeits") == ["true"]:
        query["forfeits"] = "1"
    if not all(value.isascii() and value.isdigit() and len(value) < 10 for value in query.values()):
        return None
    name = "-".join([tab or "index", *(name + value for name, value in query.items())])
    rivals = given.get("entrant", [])[1:]
    fragment = f"rival-{rivals[0]}" if rivals else ""
    fragment = f"pairing-{given['pairing'][0]}" if "pairing" in given else fragment
    return _PageFile(f"html/{snapshot.id}/{name}.html", handler, snapshot, query, fragment)


def _write_static(folder: Path) -> None:
    sources = {}
    for name, path in static_paths().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
        if path.suffix in (".js", ".mjs"):
            sources[name] = path.read_text("utf-8")
    if (code := CHOSEN.get()) in CATALOGS:
        sources[name := f"languages/{code}.js"] = catalog_module(code)
        (folder / name).parent.mkdir()
        (folder / name).write_text(sources[name], "utf-8")
    loader = Path(__file__).with_name("loader.js").read_text("utf-8")
    (folder / "loader.js").write_text(f"{loader}\nloadModules({json.dumps(sources)});\n", "utf-8")
