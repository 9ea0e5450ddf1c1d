"""A limit holds against many calls at once, and deleting gives room back."""

import hashlib
import json
import random
import time
from functools import partial

import pytest

from tests.sharing.people import Slot, at_once, friendly, listed_bots
from turnhall.client import Refused
from turnhall.runtime.limits import KB, MB
from turnhall.v1 import accounts_pb2, bots_pb2, files_pb2, leaderboards_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.jobs.tidying import tidy
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.store import keys

DAY_S = 24 * 3600


def noise(seed, size):
    return random.Random(seed).randbytes(size)


def stored_bytes(hall, shelf="bundles"):
    return sum(file.stat().st_size for file in (hall.folder / "files" / shelf).glob("*"))


def tidy_after(hall, seconds):
    with hall.later(seconds):
        tidy(hall.store, Schedules(hall.store))


def is_whole(person, reference):
    [version] = person.client.bots.GetBot(bots_pb2.GetBotRequest(bot=reference)).versions
    replies = person.client.files.DownloadFile(files_pb2.DownloadFileRequest(bot=reference))
    return (
        hashlib.sha256(b"".join(each.chunk for each in replies)).hexdigest() == version.bundle_hash
    )


def test_twelve_comparisons_at_once_leave_two_running(anna):
    assert at_once([anna.compare] * 12) == 2


def test_twelve_starts_at_once_leave_two_running(anna):
    ids = [anna.compare(start=False) for _ in range(12)]
    starts = [pb.ChangeTournamentRequest(tournament_id=each, change="CHANGE_START") for each in ids]
    assert at_once([partial(anna.client.tournaments.ChangeTournament, s) for s in starts]) == 2


def test_uploads_at_once_stay_within_the_storage(hall, anna, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_AUTHOR_STORAGE_MB", "1")
    uploads = [partial(anna.upload, f"bot{n}", data=noise(n, 300 * KB)) for n in range(12)]
    assert at_once(uploads) == 3
    assert stored_bytes(hall) < MB


def test_uploading_and_deleting_in_turn_cannot_fill_the_store(hall, anna, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_AUTHOR_STORAGE_MB", "1")
    for seed in (1, 2, 2, 2):
        anna.delete(anna.upload("bot", data=noise(seed, 800 * KB)))
    with pytest.raises(Refused, match="deleted lately"):
        anna.upload("bot", data=noise(3, 800 * KB))
    tidy_after(hall, DAY_S)
    assert anna.upload("bot", data=noise(3, 800 * KB))


def test_uploads_at_once_stay_within_the_versions(anna, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_AUTHOR_VERSIONS", "3")
    assert at_once([partial(anna.upload, f"bot{n}") for n in range(12)]) == 3
    anna.delete(listed_bots(anna.client)[0])
    assert anna.upload("another")


def test_tokens_issued_at_once_stay_within_their_limit(hall, anna, monkeypatch):
    monkeypatch.setattr("turnhall_services.coordinator.accounts.service._MAX_TOKENS", 4)
    issue = partial(hall.client().accounts.IssueToken, accounts_pb2.IssueTokenRequest(name="anna"))
    assert at_once([issue] * 12) == 3


def test_a_slow_upload_counts_as_one_submission(anna, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_SUBMISSIONS_PER_MINUTE", "1")

    def slowly():
        for _ in range(3):
            yield bots_pb2.SubmitBotRequest(file_name="bot.py", chunk=b"pass\n")
            # Longer than this hall takes to look at a stream's token again.
            time.sleep(0.1)

    assert anna.client.bots.SubmitBot(slowly()).version.reference == "anna/bot@1"


def test_an_operator_can_cap_experiments_or_turn_them_off(hall, anna, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_EXPERIMENT_GAMES", "10")
    with pytest.raises(Refused, match="at most 10 games"):
        anna.compare(games=12)
    monkeypatch.setenv("TURNHALL_LIMIT_AUTHOR_EXPERIMENTS", "0")
    with pytest.raises(Refused, match="turned comparisons off"):
        anna.compare(games=2, start=False)
    assert hall.create(experiment=True, unrated=True, entrants_only=True)


@pytest.mark.parametrize("count", [1, 60])
def test_files_that_versions_share_are_stored_and_counted_once(hall, anna, count):
    weights = {f"weights{n}": noise(n, 3 * MB // count) for n in range(count)}
    references = [anna.upload("net", f"# {number}", **weights) for number in range(4)]
    assert 3 * MB < hall.store.storage.used_bytes("anna") == stored_bytes(hall) < 6 * MB
    assert anna.delete(references[0]).freed_bytes < MB
    tidy_after(hall, DAY_S)
    assert all(is_whole(anna, reference) for reference in references[1:])
    deleted = anna.delete("anna/net")
    assert (deleted.versions, deleted.stored_bytes) == (references[1:], 0)
    tidy_after(hall, DAY_S)
    assert stored_bytes(hall) == 0 and not hall.store.connection.redis.keys("th:file*")
    assert (listed_bots(anna.client), Slot(hall).take()) == ([], "")


def test_the_same_files_of_another_author_stay(hall, anna, boris):
    anna.upload("bot"), (kept := boris.upload("bot"))
    with pytest.raises(Refused, match="only its owner"):
        anna.delete(kept)
    anna.delete("anna/bot")
    tidy_after(hall, DAY_S)
    assert is_whole(boris, kept)


@pytest.mark.parametrize("start", [True, False])
def test_a_version_in_an_unfinished_tournament_stays_and_its_results_outlive_it(hall, anna, start):
    anna.submit("bot"), anna.submit("bot", "# 2")
    cup = hall.create(["anna/bot", "house:random"], start=start)
    with pytest.raises(Refused, match=r"version 2 is in cup .* Nothing was deleted"):
        anna.delete("anna/bot")
    assert anna.delete("anna/bot@1").versions == ["anna/bot@1"]
    hall.change(cup, "start")
    Slot(hall).play_out()
    standings = hall.finish(cup).standings
    assert anna.delete("anna/bot").versions == ["anna/bot@2"]
    assert hall.tournament(cup).standings == standings
    request = leaderboards_pb2.GetBotResultsRequest(bot="anna/bot")
    assert hall.client("").leaderboards.GetBotResults(request).results[0].versions[0].played == 2
    with pytest.raises(Refused, match="was deleted"):
        hall.create(["anna/bot", "house:random"])
    assert anna.upload("bot") == "anna/bot@3"


def test_a_rivals_experiment_does_not_keep_a_version_and_says_why_it_ended(hall, anna, boris):
    trial = boris.compare([anna.submit("bot"), "house:random"])
    anna.delete("anna/bot")
    assert Slot(hall).take() == ""
    ended = hall.tournament(trial).tournament
    assert (ended.state, ended.games) == (pb.TOURNAMENT_STATE_CANCELLED, 0)
    assert ended.error == "anna/bot@1 was deleted."
    assert not hall.store.connection.redis.exists("th:held")


def test_a_deleted_version_gives_a_walkover_in_a_friendly_match(hall, anna, boris):
    friendly(boris.client, [anna.submit("bot"), "house:random"])
    anna.delete("anna/bot")
    slot = Slot(hall)
    slot.take()
    assert [slot.run.bots[entrant].withdrawn for entrant in (0, 1)] == [True, False]


def test_an_old_experiment_goes_with_its_private_version_and_leaves_nothing(hall, anna):
    trial = anna.compare([anna.upload("secret", unchecked=True), "house:random"], games=2)
    Slot(hall).play_out()
    hall.finish(trial)
    hall.change(trial, "archive")
    running = anna.compare([kept := anna.upload("kept", "# 2", unchecked=True), "house:random"])
    tidy_after(hall, 29 * DAY_S)
    assert hall.tournament(trial).tournament.games == 2
    tidy_after(hall, 31 * DAY_S), tidy_after(hall, 32 * DAY_S)
    with pytest.raises(Refused, match="no tournament"):
        hall.tournament(trial)
    assert not hall.store.connection.redis.keys(f"*{trial}*")
    assert not list((hall.folder / "files").glob("archives/*"))
    assert listed_bots(anna.client) == [kept] and hall.tournament(running)
    assert stored_bytes(hall) == hall.store.storage.used_bytes("anna")


def test_a_word_list_stays_only_while_something_uses_it(hall, anna):
    def ruleset(word):
        return {"name": "classic", "options_json": json.dumps({"words": [word]})}

    with pytest.raises(Refused, match="no bot"):
        friendly(anna.client, ["nobody/bot", ""], ruleset("REFUSED"))
    match = friendly(anna.client, ["house:random"] * 2, ruleset("USED"))
    tidy_after(hall, 60)
    assert stored_bytes(hall, "rulesets") == len("REFUSED\nUSED\n")
    tidy_after(hall, DAY_S)
    assert stored_bytes(hall, "rulesets") == hall.store.storage.used_bytes("anna") == len("USED\n")
    hall.store.friendlies.forget(match.partition("-")[0])
    tidy_after(hall, 3 * DAY_S)
    assert stored_bytes(hall, "rulesets") == hall.store.storage.used_bytes("anna") == 0


def test_no_file_is_deleted_under_a_backup(hall, anna):
    anna.delete(anna.upload("bot"))
    hall.store.connection.redis.rpush(keys.JOURNAL, " ")
    tidy_after(hall, DAY_S)
    assert stored_bytes(hall) > 0
