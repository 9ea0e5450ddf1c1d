"""Renaming and deleting a user who has left traces everywhere."""

import json

import pytest
from google.protobuf.json_format import MessageToDict

from tests.accounts.people import Person, keys_holding, refused, sign_in, stored_bytes, whose
from tests.support.processes import kill_tree, wait_for
from tests.web.running import dots_bot, unique
from turnhall.client import Refused
from turnhall.errors import InputError
from turnhall.v1 import (
    accounts_pb2,
    bots_pb2,
    files_pb2,
    leaderboards_pb2,
    records_pb2,
    referee_pb2,
)
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.accounts import renaming
from turnhall_services.coordinator.accounts.rewriting import Rewriter
from turnhall_services.coordinator.tournaments.lifecycle import pause, start
from turnhall_services.store import keys
from turnhall_services.store.documents import AuditEntry, NameChange, Version, VersionState
from turnhall_services.store.files import Shelf

SMALL = '{"size": "3x2"}'
CLOCK = {"move_time_ms": 10_000}


def submit(person, name, saying, unchecked=True):
    request = bots_pb2.SubmitBotRequest(
        file_name="bot.py", name=name, chunk=dots_bot(saying).encode(), unchecked=unchecked
    )
    return person.client.bots.SubmitBot(iter([request])).version.reference


def rename(hall, name, new):
    return hall.client().accounts.RenameUser(
        accounts_pb2.RenameUserRequest(name=name, new_name=new)
    )


def delete(hall, name):
    return hall.client().accounts.DeleteUser(accounts_pb2.DeleteUserRequest(name=name)).shown_as


def versions(hall, bot):
    return hall.client().bots.GetBot(bots_pb2.GetBotRequest(bot=bot)).versions


def experiment(person, bot, **fields):
    settings = pb.TournamentSettings(
        name="compare",
        ruleset=records_pb2.Ruleset(name="dots", options_json=SMALL),
        stages=[pb.Stage(format="round-robin", games=2)],
        entrants_only=True,
        unrated=True,
    )
    entries = [pb.Entry(bot=bot), pb.Entry(bot="house:random")]
    request = pb.CreateTournamentRequest(settings=settings, entries=entries, **fields)
    return person.client.tournaments.CreateTournament(request).tournament.id


class Scene:
    """Anna and Boris each have a bot called "mine", and both log the same words."""

    def __init__(self, hall):
        self.hall, self.anna = hall, Person(hall).with_password()
        anna, self.boris = self.anna, Person(hall, unique("boris"))
        self.words = unique("thinking")
        self.rival = submit(self.boris, "mine", self.words)
        self.bot = submit(anna, "mine", self.words)
        self.source = unique("private")
        submit(anna, "checked", self.source, unchecked=False)
        bots = (self.rival, self.bot, "house:greedy")
        self.cup = hall.create(bots, options=SMALL, clock=CLOCK, name=unique("cup"))
        self.upcoming = hall.create(bots, options=SMALL, clock=CLOCK, start=False, unrated=True)
        self.experiment = experiment(anna, self.bot, request_id="one", resume_key="key")
        seats = [referee_pb2.SeatRequest(name=anna.name), referee_pb2.SeatRequest(bot=self.bot)]
        request = referee_pb2.CreateMatchRequest(ruleset={"name": "dots"}, seats=seats)
        made = anna.client.referee.CreateMatch(request)
        self.friendly = made.match_id
        resign = {"seat_token": made.seat_tokens[0], "move": {"notation": "resign"}}
        anna.client.referee.SubmitMove(
            referee_pb2.SubmitMoveRequest(match_id=self.friendly, **resign)
        )
        self.ruleset = hall.finish(self.cup).tournament.settings.ruleset.id
        hall.change(self.cup, "archive")
        wait_for(lambda: versions(hall, f"{anna.name}/checked")[0].check_output, "the check")
        self.before = self.shown()

    def shown(self):
        """All that the hall says of the results."""
        client = self.hall.client()
        board = leaderboards_pb2.GetLeaderboardRequest(key=self.ruleset, fresh=True, page_size=1000)
        rival = leaderboards_pb2.GetBotResultsRequest(bot=self.rival)
        return {
            "standings": MessageToDict(self.hall.tournament(self.cup).standings),
            "board": [
                *map(MessageToDict, client.leaderboards.GetLeaderboard(board).leaderboard.rows)
            ],
            "history": [
                *map(MessageToDict, client.leaderboards.GetBotResults(rival).results[0].history)
            ],
            "games": [*map(MessageToDict, self.hall.exported(self.cup))],
        }

    def logs(self, owner):
        found = []
        for number in range(6):
            request = bots_pb2.GetLogsRequest(match_id=f"{self.cup}-{number}")
            try:
                found += self.hall.client().bots.GetLogs(request).logs
            except Refused as refusal:
                assert refusal.reason == "NOT_ALLOWED"
        return [log.log.split()[0] for log in found if log.player.owner == owner]

    def assert_nothing_is_inherited(self):
        hall, name = self.hall, self.anna.name
        assert keys_holding(hall, name) in ([], [keys.AUDIT.encode()])
        assert not [key for key in stored_bytes(hall) if keys.digest(name).encode() in key]
        heir = Person(hall, name)
        assert not heir.client.bots.ListBots(bots_pb2.ListBotsRequest(owner=name)).bots
        assert (hall.store.storage.used_bytes(name), hall.store.bots.count(name)) == (0, 0)
        with refused("there is no tournament"):
            heir.client.tournaments.GetTournament(
                pb.GetTournamentRequest(tournament_id=self.experiment)
            )
        assert (bot := submit(heir, "mine", "other words")) == self.bot
        assert not list(hall.store.tournaments.of_bot(f"{name}/mine"))
        assert experiment(heir, bot, request_id="one", resume_key="key") != self.experiment


def without_names(shown):
    """Equal ratings are listed by name, so a leaderboard's order may change."""
    names = ("name", "bot", "owner", "players")

    def figures(value):
        if isinstance(value, dict):
            return {key: figures(each) for key, each in value.items() if key not in names}
        return [*map(figures, value)] if isinstance(value, list) else value

    found = figures(shown)
    return found | {"board": sorted(json.dumps(row, sort_keys=True) for row in found["board"])}


def audit(hall):
    return [(line.user, line.action, line.detail) for line in hall.store.audit.read("", 0, 10_000)]


@pytest.fixture
def scene(hall):
    return Scene(hall)


def test_a_rename_keeps_everything_and_frees_the_name(hall, scene):
    anna, new, store = scene.anna.edit(teams=["course:owls"]), unique("Вера"), hall.store
    quota = store.storage.used_bytes(anna.name), store.bots.count(anna.name)
    rename(hall, anna.name.upper(), new)

    after = scene.shown()
    assert without_names(after) == without_names(scene.before)
    expected = json.loads(json.dumps(scene.before).replace(anna.name, new))
    assert (after["standings"], after["games"]) == (expected["standings"], expected["games"])
    assert f"{new}/mine@1" in [row["player"]["bot"] for row in after["board"]]
    secrets = (anna.token, anna.session, sign_in(hall, new))
    assert {whose(hall, each) for each in secrets} == {new}
    assert store.accounts.get(new).teams == ["course:owls"]
    assert (store.storage.used_bytes(new), store.bots.count(new)) == quota
    assert versions(hall, f"{new}/checked")[0].check_output
    assert scene.logs(new) == [scene.words] * 4
    results = leaderboards_pb2.GetBotResultsRequest(bot=f"{new}/mine")
    assert anna.client.leaderboards.GetBotResults(results).results[0].history
    assert experiment(anna, f"{new}/mine@1", resume_key="key") == scene.experiment
    assert store.connection.redis.ttl(keys.tournament(scene.friendly[:10], "document")) > 0
    assert [line for line in audit(hall) if anna.name in str(line)] == [
        ("admin", "rename user", f"{new} (was {anna.name})")
    ]
    scene.assert_nothing_is_inherited()

    hall.change(scene.upcoming, "start")
    rows = hall.finish(scene.upcoming).standings.rows
    assert [(r.played, dict(r.forfeits)) for r in rows if r.player.owner == new] == [(4, {})]


def test_a_deletion_takes_the_name_sources_and_logs_and_changes_no_result(hall, scene):
    anna, files = scene.anna, hall.store.files
    former, anna.name = anna.name, unique("married")
    rename(hall, former, anna.name)
    scene.bot = f"{anna.name}/mine@1"
    own, shared = (versions(hall, f"{anna.name}/{b}")[0].bundle_hash for b in ("checked", "mine"))
    logs = len(list(files.names(Shelf.LOGS)))
    shown_as = delete(hall, anna.name)

    after = scene.shown()
    assert without_names(after) == without_names(scene.before)
    assert f"{shown_as}/bot-2" in [row["player"]["name"] for row in after["standings"]["rows"]]
    assert anna.name not in json.dumps(after)
    assert keys_holding(hall, anna.name) + keys_holding(hall, former) == []
    assert whose(hall, anna.token) is whose(hall, anna.session) is None
    assert (files.exists(Shelf.BUNDLES, own), files.exists(Shelf.BUNDLES, shared)) == (False, True)
    with refused("there is no stored file"):
        list(
            hall.client().files.DownloadFile(files_pb2.DownloadFileRequest(bot=f"{shown_as}/bot-2"))
        )
    assert [(v.bundle_hash, v.check_output) for v in versions(hall, f"{shown_as}/bot-1")] == [
        ("", "")
    ]
    assert (scene.logs(shown_as), scene.logs(scene.boris.name)) == ([], [scene.words] * 4)
    assert len(list(files.names(Shelf.LOGS))) < logs
    assert hall.tournament(scene.upcoming).tournament.entrant_count == 2
    assert hall.tournament(scene.experiment).tournament.state == pb.TOURNAMENT_STATE_CANCELLED
    scene.assert_nothing_is_inherited()


@pytest.mark.parametrize("is_deletion", [False, True])
def test_a_change_that_is_cut_short_anywhere_is_finished(hall, scene, monkeypatch, is_deletion):
    """Each try gets one place further, and between them the old name stays taken."""
    name, new, places = scene.anna.name, unique("vera"), renaming.PLACES

    def change():
        return delete(hall, name) if is_deletion else rename(hall, name, new)

    def crash(work):
        raise InputError("the coordinator died.")

    for reached in range(len(places) + 1):
        monkeypatch.setattr(renaming, "PLACES", (*places[:reached], crash))
        with refused("died"):
            change()
        with refused("there already is a user"):
            Person(hall, name)
        assert without_names(scene.shown())["standings"] == without_names(scene.before)["standings"]
    monkeypatch.undo()
    if is_deletion:
        assert change().startswith("deleted-")
    else:
        restarted = hall.start("coordinator", "--grpc", "127.0.0.1:0")
        wait_for(lambda: not hall.store.name_changes.pending(), "a new coordinator to finish it")
        kill_tree(restarted)
    assert without_names(scene.shown()) == without_names(scene.before)
    scene.assert_nothing_is_inherited()


def test_play_goes_on_while_a_rename_or_a_deletion_is_half_done(hall, monkeypatch):
    anna, boris = Person(hall), Person(hall, unique("boris"))
    bots = [submit(each, "mine", "thinking") for each in (anna, boris)]
    cups = [
        hall.create((bot, "house:greedy"), options=SMALL, clock=CLOCK, start=False) for bot in bots
    ]
    for cup in cups:
        hall.store.tournaments.change(
            cup, lambda t: start(hall.store, t, "admin") + pause(t, "admin")
        )
    with monkeypatch.context() as patch:
        patch.setattr(renaming.Renamer, "finish", lambda *_: None)
        rename(hall, anna.name, new := unique("vera"))
        delete(hall, boris.name)
        for cup in cups:
            hall.finish(hall.change(cup, "resume").id)
    played = [{move.forfeit for m in hall.exported(cup) for move in m.record.moves} for cup in cups]
    assert [causes - {""} for causes in played] == [set(), {"withdrawn"}]
    rename(hall, anna.name, new)
    assert keys_holding(hall, boris.name) == []


def test_an_upload_does_not_outlast_its_senders_name(hall):
    anna = Person(hall)
    delete(hall, anna.name)
    late = Version(owner=anna.name, name="mine", state=VersionState.CHECKING)
    with pytest.raises(InputError, match="renamed or deleted"):
        hall.store.bots.put(anna.name, late.bot, lambda _: late)


def test_a_rename_may_change_only_the_spelling_and_takes_no_others_name(hall):
    anna, boris = Person(hall), Person(hall)
    submit(anna, "mine", "thinking")
    assert rename(hall, anna.name, anna.name.upper()).user.name == anna.name.upper()
    assert versions(hall, f"{anna.name}/mine")[0].owner == anna.name.upper()
    boris.client.bots.RegisterRemoteBot(bots_pb2.RegisterRemoteBotRequest(name="far"))
    hall.store.remote.poll(f"{boris.name}/far@1", "", 1, 60_000)
    for name, new, message in (
        (anna.name, boris.name.upper(), "there already is"),
        (anna.name, "house", "keeps for itself"),
        ("worker", "boss", "the hall's own"),
        (boris.name, unique("b"), "is connected"),
    ):
        with refused(message):
            rename(hall, name, new)
    with refused("there already is"):
        Person(hall, anna.name)


@pytest.mark.parametrize(
    "detail, expected",
    [
        ("Kim", "Kim (2)"),
        ("Kim (author)", "Kim (2) (author)"),
        ("Kim/mine@3", "Kim (2)/mine@3"),
        ('there is no bot "Kim/mine".', 'there is no bot "Kim (2)/mine".'),
        *((same, same) for same in ("Anna Kim/mine@1", "Kimberly", "Kim (old)", "boris/Kim@1")),
    ],
)
def test_only_the_users_own_name_changes_in_a_line_and_only_once(detail, expected):
    change = NameChange("", "Kim", "Kim (2)", "admin", bots={"mine": "mine"})
    edit = Rewriter(change, {"Anna Kim", "Kimberly", "Kim (old)"}).line_about_accounts
    line = edit(AuditEntry(0, "Kim", "add user", detail))
    assert (line.user, line.detail, edit(line)) == ("Kim (2)", expected, line)
