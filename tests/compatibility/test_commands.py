"""Release 1's commands, flags and settings are all still there."""

from tests.compatibility.frozen import assert_kept, frozen
from tests.compatibility.probes.commands import command_facts, setting_facts


def test_commands_keep_their_arguments_and_flags():
    assert_kept("commands", command_facts())


def test_settings_and_limits_keep_their_names():
    assert_kept("settings", setting_facts(list(frozen("settings"))))


def test_the_json_of_every_command_is_frozen():
    ran = [f"turnhall {subject} " for subject in frozen("json-output")]
    for command, facts in frozen("commands").items():
        if "--json is a flag" in facts:
            assert any(line.startswith(f"{command} ") for line in ran), command
