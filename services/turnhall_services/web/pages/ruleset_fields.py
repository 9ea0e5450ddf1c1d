"""Reads the part of a form that chooses a game and its options."""

import hashlib
import json
from contextlib import suppress

from turnhall.errors import InputError
from turnhall.files.notices import held_notices
from turnhall.games.registry import built_in_rulesets, descriptor_of, game_of
from turnhall.games.rulesets import load_ruleset, parse_rule_options
from turnhall.v1 import records_pb2
from turnhall_services.web.fields import Fields
from turnhall_services.web.games import FAMILIES
from turnhall_services.web.visit import Visit


def chosen_ruleset(visit: Visit) -> records_pb2.Ruleset:
    """Remarks on an organizer's own words send the form back once, as they can't be changed later.

    Nobody else's are read here, since only the hall limits how often they may be sent.
    """
    ruleset = _typed_ruleset(visit.form)
    options = json.loads(ruleset.options_json)
    may_be_files = descriptor_of(ruleset.name).file_options
    has_typed_list = any(isinstance(options.get(key), list) for key in may_be_files)
    if not (has_typed_list and visit.is_organizer):
        return ruleset
    visit.remarked = digest = hashlib.sha256(ruleset.SerializeToString()).hexdigest()
    if visit.form.text("remarked") != digest:
        with held_notices() as remarks, suppress(InputError):
            load_ruleset(ruleset.name, options, None)
        if remarks:
            visit.remarks = remarks
            raise InputError(
                "there are remarks on the words. Change them, or send the form again to go on."
            )
    return ruleset


def _typed_ruleset(form: Fields) -> records_pb2.Ruleset:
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
