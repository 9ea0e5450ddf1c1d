"""Metrics, and the keys of a JSON log line."""

import json

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.compatibility.frozen import Facts

# Which calls have been timed depends on what ran before. The manual names this one.
_CALL = "SubmitMoves"


def monitoring_facts(scene):
    facts, url = Facts(), f"http://{scene.hall.metrics}"
    facts["/healthz"].add(f"status {httpx.get(f'{url}/healthz', trust_env=False).status_code}")
    for family in text_string_to_metric_families(httpx.get(f"{url}/metrics", trust_env=False).text):
        for name, labels, *_ in family.samples:
            # prometheus_client adds a `_created` of its own.
            if name.startswith("turnhall_") and not name.endswith("_created"):
                facts[name].update([family.type, *(f"label {label}" for label in labels)])
                if "cause" in labels:
                    facts[name].add(f"cause {labels['cause']}")
                if labels.get("call") == _CALL:
                    facts[name].add(f"call {_CALL}")
    for line in (scene.hall.data / "hall.log").read_text().splitlines():
        if line.startswith("{"):
            facts.add_json("a log line", json.loads(line))
    return facts
