"""Works out, from a backup's keys of any format, which files its hall needs.

Bots' logs are not among them: they expire by the day, while the records that name them stay.
"""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import msgspec
from msgspec import Struct

from turnhall_services.store import keys
from turnhall_services.store.documents import HOUSE, StoredRuleset, Version, VersionState
from turnhall_services.store.files import Shelf
from turnhall_services.store.ids import TOURNAMENT_ID
from turnhall_services.store.segments import format_1_files
from turnhall_services.store.snapshot import KeyPiece
from turnhall_services.store.storage import FILE_HASH

_EVENT_PART = re.compile(r"th:t:(\w+):(document|done|format-1-files|archive:segments)")
_FILE_PART = re.compile(r"th:file:(.+):(pieces|holders)")
_VERSIONS = re.compile(r"th:bot:\w+:versions")
# Format 1 kept no list of its files, and its rulesets named theirs like this.
_FORMAT_1_FILE = re.compile(f'_hash":"({FILE_HASH.pattern})"')


class _Event(Struct):
    ruleset: StoredRuleset
    archived: bool = False


_decode_event = msgspec.msgpack.Decoder(_Event).decode
_decode_version = msgspec.msgpack.Decoder(Version).decode


class NamedFiles:
    """A file's name here is "SHELF/NAME". With it goes what needs it, in words."""

    def __init__(self) -> None:
        self.users: set[str] = set()
        self.has_content = False
        """A bot, a contest, a tournament or a match."""
        self._format_1_rulesets: dict[str, str] = {}
        self._bundles: dict[str, str] = {}
        self._pieces: defaultdict[str, list[str]] = defaultdict(list)
        # Any option can look like a hash, so these count only if the hall stored such a file.
        self._maybe_files: dict[str, str] = {}
        self._stored: set[str] = set()
        self._is_archived: dict[str, bool] = {}
        self._format_1_files: defaultdict[str, list[str]] = defaultdict(list)
        self._segments: defaultdict[str, list[str]] = defaultdict(list)
        self._done: defaultdict[str, bytes] = defaultdict(bytes)
        self._document = ("", b"")

    def note(self, piece: KeyPiece) -> None:
        if part := _EVENT_PART.fullmatch(piece.key):
            self._note_event(part[1], part[2], piece)
        elif part := _FILE_PART.fullmatch(piece.key):
            self._note_file(part[1], part[2], _texts(piece.items))
        elif _VERSIONS.fullmatch(piece.key):
            self._note_versions(piece.items)
        elif piece.key == keys.FILES:
            self._stored.update(_texts(piece.items[::2]))
        elif piece.key == keys.CONTESTS:
            self.has_content = True
        elif piece.key == keys.USERS:
            self.users.update(_texts(piece.items[::2]))

    def _note_event(self, event_id: str, part: str, piece: KeyPiece) -> None:
        self.has_content = True
        if part == "document":
            earlier = self._document[1] if self._document[0] == event_id else b""
            self._document = event_id, earlier + b"".join(piece.items)
            # It fails until its last piece has come. If for good, the hall can't read it either.
            with contextlib.suppress(msgspec.DecodeError):
                event = _decode_event(self._document[1])
                self._note_ruleset(event.ruleset)
                if not piece.expires_in_ms:
                    self._is_archived[event_id] = event.archived
        elif piece.expires_in_ms:
            # A friendly match, which is never archived.
            return
        elif part == "done":
            self._done[event_id] += b"".join(piece.items)
        elif part == "format-1-files":
            self._format_1_files[event_id] += _texts(piece.items)
        else:
            self._segments[event_id] += _texts(piece.items)

    def _note_ruleset(self, ruleset: StoredRuleset) -> None:
        options, user = ruleset.options_json, f"the ruleset {ruleset.name}"
        places = ((self._format_1_rulesets, _FORMAT_1_FILE), (self._maybe_files, FILE_HASH))
        for found, pattern in places:
            for file_hash in pattern.findall(options):
                found.setdefault(f"{Shelf.RULESETS}/{file_hash}", user)

    def _note_file(self, name: str, part: str, members: list[str]) -> None:
        if part == "pieces":
            self._pieces[name] += members
        elif name.startswith(Shelf.RULESETS):
            # An event stays among the holders after it has gone. Others, such as contests, don't.
            for holder in members:
                if not TOURNAMENT_ID.fullmatch(holder):
                    self._maybe_files.setdefault(name, f"the ruleset of {holder.rstrip(':')}")

    def _note_versions(self, stored: list[bytes]) -> None:
        self.has_content = True
        for version in map(_decode_version, stored):
            is_kept = version.state is not VersionState.DELETED
            if is_kept and not version.remote and version.owner != HOUSE:
                bundle = f"{Shelf.BUNDLES}/{version.content_hash}"
                self._bundles.setdefault(bundle, f"the bot {version.reference}")

    def needed(self, hall_format: int, records_files: Mapping[str, str]) -> dict[str, str]:
        """`records_files` has what each segment that is at hand names, by its "ID/FILE"."""
        named = {name: user for name, user in self._maybe_files.items() if name in self._stored}
        for bundle, user in self._bundles.items():
            pieces = [f"{Shelf.BUNDLES}/{each}" for each in self._pieces.get(bundle, ())]
            named |= dict.fromkeys(pieces or [bundle], user)
        for id_ in self._is_archived:
            for file in self._archive_files(id_, records_files):
                named[f"{Shelf.ARCHIVES}/{id_}/{file}"] = f"games of the tournament {id_}"
        return named | self._format_1_rulesets if hall_format == 1 else named

    def _archive_files(self, id_: str, records_files: Mapping[str, str]) -> Iterator[str]:
        segments = self._segments.get(id_, [])
        of_records = [records_files.get(f"{id_}/{file}") for file in segments]
        yield from (*segments, *filter(None, of_records))
        yield from self._format_1_files.get(id_, ())
        # Only in format 1 itself has an archived tournament no segments.
        if self._is_archived[id_] and not segments:
            yield from format_1_files(self._done.get(id_, b""))


def _texts(items: Iterable[bytes]) -> list[str]:
    return [item.decode(errors="replace") for item in items]
