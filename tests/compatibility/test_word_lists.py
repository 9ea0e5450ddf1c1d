"""A hall's tournaments and leaderboards from when the full word lists were the defaults."""

import pytest

from tests.organizers.files import ask, cup
from tests.support.former_defaults import as_release_1
from turnhall.cli.common.tournaments import steps
from turnhall.client.transfers import send_ruleset
from turnhall.games.rulesets import load_ruleset
from turnhall.tournaments.file import read_tournament_file
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.lookup.rulesets import built_in_id


def create(hall, file, **options):
    return steps.create(hall.client(), read_tournament_file(file), {}, **options)


def test_the_name_passes_to_the_clean_leaderboard_and_the_old_one_stays(hall):
    game, former = "krestoslovitsa", "krestoslovitsa lexicon=ru-nouns"
    with as_release_1():
        old, late = hall.create(game=game), hall.create(game=game, start=False)
    ruleset = hall.finish(old).tournament.settings.ruleset
    assert (ruleset.name, ruleset.id) == (game, "121b7038f960d0e1")
    assert ask(hall, "leaderboard", game)["games"] == 2

    hall.finish(hall.create(game=game, games=6))
    hall.change(late, "start")
    assert hall.finish(late).tournament.settings.ruleset == ruleset
    board = ask(hall, "leaderboard", game)
    assert (board["key"], board["games"], board["former_key"]) == (game, 6, former)
    assert f'turnhall leaderboard "{former}"' in hall.cli("leaderboard", game).stdout
    for naming in ([former], [ruleset.id], [game, "--rule", "lexicon=ru-nouns"]):
        board = ask(hall, "leaderboard", *naming)
        assert (board["key"], board["games"]) == (former, 4)
    listed = {each["key"]: each["games"] for each in ask(hall, "leaderboard")["leaderboards"]}
    assert (listed[game], listed[former]) == (6, 4)


@pytest.mark.parametrize("rules", [{}, {"tile_bonus": {"7": 15}}])
def test_an_unchanged_file_resumes_its_tournament(workerless_hall, tmp_path, rules):
    hall, file = workerless_hall, cup(tmp_path, game="classic", rules=rules)
    with as_release_1():
        old = create(hall, file, start=True, resume=True)
    hall.change(old.id, "pause")
    again = create(hall, file, start=True, resume=True)
    assert (again.id, again.settings.ruleset) == (old.id, old.settings.ruleset)
    hall.change(old.id, "cancel")
    new = create(hall, file, start=True, resume=True).settings.ruleset
    assert new.id != old.settings.ruleset.id


def test_an_edit_keeps_the_list_unless_the_file_names_another(workerless_hall, tmp_path):
    hall = workerless_hall
    with as_release_1():
        old = create(hall, cup(tmp_path, game="classic"), start=False)

    def edited(**keys):
        ask(hall, "tournament", "edit", old.id, cup(tmp_path, game="classic", **keys))
        return hall.tournament(old.id).tournament.settings.ruleset

    assert edited(description="Welcome") == old.settings.ruleset
    assert edited(rules={"lexicon": "en-clean"}).id == built_in_id("classic")


def test_an_old_client_cannot_pass_the_full_list_off_as_the_default(workerless_hall):
    client = workerless_hall.client()
    with as_release_1():
        ruleset = send_ruleset(client, load_ruleset("classic", {}, None))
    stages = [pb.Stage(format="round-robin", games=2)]
    settings = pb.TournamentSettings(name="cup", ruleset=ruleset, stages=stages, open_entry=True)
    made = client.tournaments.CreateTournament(pb.CreateTournamentRequest(settings=settings))
    assert (ruleset.name, made.tournament.settings.ruleset.name) == (
        "classic",
        "classic lexicon=en",
    )
