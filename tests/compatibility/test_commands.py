"""Each release's commands, flags and settings are all still there."""

from tests.compatibility.frozen import RELEASES, assert_kept, each_release, frozen
from tests.compatibility.probes.commands import command_facts, setting_facts


def test_commands_keep_their_arguments_and_flags():
    assert_kept("commands", command_facts())


def test_settings_and_limits_keep_their_names():
    variables = {variable for release in RELEASES for variable in frozen(release, "settings")}
    assert_kept("settings", setting_facts(sorted(variables)))


@each_release
def test_the_json_of_every_command_is_frozen(release):
    ran = [f"turnhall {subject} " for subject in frozen(release, "json-output")]
    for command, facts in frozen(release, "commands").items():
        if "--json is a flag" in facts:
            assert any(line.startswith(f"{command} ") for line in ran), command
