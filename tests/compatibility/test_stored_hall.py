"""A hall with every kind of thing that a release stored still reads the same, and plays on."""

import json

import pytest

from tests.compatibility.frozen import each_release, frozen
from tests.compatibility.playing_on import STEPS
from tests.compatibility.serving import serving, unpack_data_folder
from tests.support.processes import run_cli
from turnhall.client import Refused

# Words for people, the time of a fit that may be made again, and what follows the clock.
MAY_CHANGE = (
    *("notices", "label", "note", "title", "update_time"),
    *("next_day", "submissions_left", "idle_seconds"),
)


def differences(then, now, where):
    """Keys may have been added."""
    if where.endswith(".options_json"):
        then, now = json.loads(then or "{}"), json.loads(now or "{}")
    if where.endswith(".bundle_hash") and where.startswith("ListBots") and not then:
        # Release 1 wrongly kept it from the bot's owner too.
        return
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then.keys() - MAY_CHANGE:
            yield from differences(then[key], now.get(key), f"{where}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for place, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{where}[{place}]")
    elif now != (pytest.approx(then, abs=0.01) if isinstance(then, float) else then):
        yield f"{where} was {then!r}, and is {now!r}"


@each_release
@pytest.mark.parametrize("source", ["backup", "data folder"])
def test_it_reads_the_same_and_plays_on(release, source, tmp_path):
    data, known = tmp_path / "data", frozen(release, "hall")
    if source == "backup":
        run_cli("restore", release / "hall.backup", "--data", data)
    else:
        unpack_data_folder(release / "data.tar.xz", data)
    with serving(data) as hall:
        changes = []
        for call, user, request, then in frozen(release, "hall-answers"):
            try:
                now = hall.call(call, known["tokens"][user], **request)
            except Refused as refusal:
                now = refusal.reason
            changes += differences(then, now, f"{call}({request}) for {user}")
        assert not changes, "\n".join(changes)
        for step in STEPS:
            if step.__name__ in known["played_on"]:
                assert step(hall, known) == known["played_on"][step.__name__], step.__name__
