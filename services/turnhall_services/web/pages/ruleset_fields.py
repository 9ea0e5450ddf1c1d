"""Reads the part of a form that chooses a game and its options."""

import json

from turnhall.games.registry import built_in_rulesets, game_of
from turnhall.games.rulesets import parse_rule_options
from turnhall.v1 import records_pb2
from turnhall_services.web.games import FAMILIES
from turnhall_services.web.visit import Fields


def chosen_ruleset(form: Fields) -> records_pb2.Ruleset:
    """A field `GAME.KEY` sets the option KEY if GAME is chosen. The hall checks the options."""
    name = form.choice("game", [*built_in_rulesets(), *FAMILIES])
    if name in FAMILIES:
        name = f"{name}:{form.choice(f'{name}:', FAMILIES[name].members())}"
    prefix = f"{game_of(name)}."
    options = {
        key.removeprefix(prefix): form.text(key)
        for key in form.values
        if key.startswith(prefix) and form.text(key)
    }
    options |= parse_rule_options(form.lines("rules"))
    return records_pb2.Ruleset(name=name, options_json=json.dumps(options, default=str))
