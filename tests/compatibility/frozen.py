"""Compares what a probe finds now with what it found in each release.

A probe returns facts, as a set of short texts for each subject. A release may add facts, but not
lose one. A fact that starts with "requires" is the opposite: it may be lost, but not added.
"""

import json
from collections import defaultdict
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASES = sorted(FIXTURES.glob("release-*"))

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)

_JSON_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    type(None): "null",
}


def frozen(release, name):
    return json.loads((release / f"{name}.json").read_bytes())


def assert_kept(name, found):
    for release in RELEASES:
        breaks = []
        for subject, facts in frozen(release, name).items():
            then, now = set(facts), set(found.get(subject, ()))
            breaks += [f"{subject}: lost {fact}" for fact in then - now if not _is_demand(fact)]
            breaks += [f"{subject}: now {fact}" for fact in now - then if _is_demand(fact)]
        assert not breaks, "\n".join([f"This breaks programs for {release.name}:", *sorted(breaks)])


def _is_demand(fact):
    return fact.startswith("requires ")


class Facts(defaultdict):
    def __init__(self):
        super().__init__(set)

    def add_json(self, subject, value, key=""):
        """Note each key and its type. An object inside another is a subject of its own."""
        self[subject].add(f"{key or '.'}:{_JSON_TYPES[type(value)]}")
        if isinstance(value, list):
            for item in value:
                self.add_json(subject, item, f"{key}[]")
        elif isinstance(value, dict):
            for name, item in value.items():
                self.add_json(f"{subject} {key}".strip(), item, f".{name}")
