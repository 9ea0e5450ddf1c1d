"""Which leaderboards exist, and the key that each goes by."""

import msgspec

from turnhall.errors import suggestion
from turnhall.games.registry import built_in_rulesets, game_of
from turnhall.games.rulesets import former_name
from turnhall_services.lookup.rulesets import built_in_id
from turnhall_services.rpc.errors import NotFound
from turnhall_services.store import Store
from turnhall_services.store.documents import StoredRuleset


class LeaderboardIndex:
    """Read anew for each call. A built-in ruleset has a leaderboard even before its first game."""

    def __init__(self, store: Store) -> None:
        self.ids = store.leaderboards.ids_by_name()
        self.games = store.leaderboards.rated_games()
        self.rulesets = {ruleset.id: ruleset for ruleset in store.leaderboards.rulesets()}
        self.former_keys: dict[str, str] = {}
        for name in built_in_rulesets():
            self._pass_name_on(name)

    def _pass_name_on(self, name: str) -> None:
        """A built-in name moves to its present defaults once they have a leaderboard."""
        namesakes = {each.id for each in self.rulesets.values() if each.name == name}
        namesakes |= self.rulesets.keys() & {self.ids.get(name, "")}
        # Counted first, since building a ruleset can take seconds.
        if len(namesakes) < 2 or (present := built_in_id(name)) not in namesakes:
            return
        self.ids[name] = present
        if (former := built_in_id(name, former=True)) in namesakes - {present}:
            renamed = msgspec.structs.replace(self.rulesets[former], name=former_name(name))
            self.rulesets[former] = renamed
            self.ids.setdefault(renamed.name, former)
            self.former_keys[present] = self.key_of(renamed)

    def key_of(self, ruleset: StoredRuleset) -> str:
        owns_name = self.ids.get(ruleset.name, ruleset.id) == ruleset.id
        return ruleset.name if owns_name else ruleset.id

    def find(self, key: str) -> StoredRuleset:
        key = key.lower() if game_of(key.lower()) else key
        if ruleset := self.rulesets.get(key) or self.rulesets.get(self.ids.get(key, "")):
            return msgspec.structs.replace(ruleset, name=key) if key in self.ids else ruleset
        if game := game_of(key):
            return StoredRuleset("", key, game, "")
        advice = suggestion(key[:64], {*built_in_rulesets(), *self.ids})
        raise NotFound("leaderboard", key, f"{advice} `turnhall leaderboard` lists them.")

    def listed(self) -> list[StoredRuleset]:
        built_in = [self.find(name) for name in built_in_rulesets()]
        others = self.games.keys() - {ruleset.id for ruleset in built_in}
        return built_in + [
            self.rulesets[i] for i in sorted(others, key=lambda i: (-self.games[i], i))
        ]
