"""Freezes the ruleset that a request names, and thaws stored ones."""

import contextlib
from functools import cache, lru_cache
from pathlib import Path

from turnhall.client.protos import parse_options, ruleset_from_message
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.gamekit import Ruleset
from turnhall.games.faults import game_fault
from turnhall.games.registry import descriptor_of, game_of
from turnhall.games.rulesets import (
    former_name,
    load_ruleset,
    options_json,
    ruleset_id,
    thaw_ruleset,
)
from turnhall.v1 import records_pb2
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotFound
from turnhall_services.rpc.quota import keep_ruleset_file
from turnhall_services.store import Store
from turnhall_services.store.documents import StoredRuleset
from turnhall_services.store.files import Shelf
from turnhall_services.store.storage import FILE_HASH


class Rulesets:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.thaw = lru_cache(maxsize=32)(self._thaw)

    def freeze(self, message: records_pb2.Ruleset, caller: Caller) -> StoredRuleset:
        """Check it, and store its files, so that it plays the same for ever."""
        if message.game:
            ruleset = ruleset_from_message(message, self._fetch)
        else:
            ruleset = load_ruleset(message.name, parse_options(message.options_json), None)
        for file_hash, path in ruleset.files().items():
            keep_ruleset_file(self._store, caller, file_hash, path)
        identity = ruleset_id(ruleset)
        name = _honest_name(clean_name(ruleset.name or ruleset.game, "a ruleset's name"), identity)
        return StoredRuleset(identity, name, ruleset.game, options_json(ruleset))

    def _thaw(self, frozen: StoredRuleset) -> Ruleset:
        options = parse_options(frozen.options_json)
        try:
            return thaw_ruleset(frozen.game, frozen.name, options, self._fetch)
        except NotFound:
            raise InputError(
                f"the file store has lost a file of the ruleset {frozen.name}. "
                "Check TURNHALL_FILES, or put it back from a backup."
            ) from None

    def _fetch(self, file_hash: str) -> Path:
        with contextlib.suppress(FileNotFoundError):
            if FILE_HASH.fullmatch(file_hash):
                return self._store.files.local_copy(Shelf.RULESETS, file_hash)
        raise NotFound("uploaded file", file_hash, " Send it with UploadFile first.")


def _honest_name(name: str, identity: str) -> str:
    """Only a built-in ruleset may have its name, and so its leaderboard."""
    if not game_of(name) or built_in_id(name) in ("", identity):
        return name
    is_former = built_in_id(name, former=True) == identity
    return former_name(name) if is_former else f"{name} ({identity[:6]})"


@cache
def built_in_id(name: str, *, former: bool = False) -> str:
    """Under its defaults, or its former ones. Empty on a server that can't build it."""
    options = descriptor_of(name).former_defaults.get(name, {}) if former else {}
    try:
        return ruleset_id(load_ruleset(name, options, None))
    except Exception as error:
        if isinstance(error, InputError) or game_fault(error):
            return ""
        raise
