"""A running hall still answers as each release's did. These are in one file to share one hall."""

import runpy
import sys

import pytest

from tests.compatibility.frozen import FIXTURES, assert_kept
from tests.compatibility.probes.json_output import json_facts
from tests.compatibility.probes.monitoring import monitoring_facts
from tests.compatibility.probes.protocol import protocol_facts
from tests.compatibility.probes.web import api_facts, page_facts
from tests.compatibility.scene import set_scene


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    with set_scene(tmp_path_factory.mktemp("scene")) as ready:
        yield ready


def test_metrics_and_log_lines_keep_their_names(scene):
    assert_kept("monitoring", monitoring_facts(scene))


def test_the_json_api_keeps_its_routes_and_keys(scene):
    assert_kept("api", api_facts(scene))


def test_the_site_keeps_its_pages_and_forms(scene):
    assert_kept("pages", page_facts(scene))


def test_commands_keep_their_json_keys(scene):
    assert_kept("json-output", json_facts(scene))


def test_the_bot_protocol_keeps_its_keys(scene):
    assert_kept("protocol", protocol_facts(scene))


def test_the_manuals_grpc_client_still_plays(scene, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["client.py", scene.hall.address, scene.anna])
    runpy.run_path(str(FIXTURES / "release-1/programs/client.py"))
    assert capsys.readouterr().out == "winners: 1\n"
