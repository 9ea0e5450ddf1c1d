"""Renaming and deleting the members of teams."""

from tests.contests.course import HOUR_S, LAST, variant
from tests.support.processes import wait_for
from turnhall.v1 import accounts_pb2
from turnhall_services.store import keys
from turnhall_services.store.files import Shelf

EASY = [{"name": "easy", "bot": "house:random"}]


def holding(hall, name):
    """The keys in which a name can still be read."""
    redis, read = hall.store.connection.redis, []
    for key in redis.scan_iter("th:*"):
        command = {
            b"string": ("GET",),
            b"hash": ("HGETALL",),
            b"set": ("SMEMBERS",),
            b"list": ("LRANGE", 0, -1),
            b"zset": ("ZRANGE", 0, -1),
        }.get(redis.type(key))
        if command and name in f"{key}{redis.execute_command(command[0], key, *command[1:])}":
            read.append(key)
    return read


def is_stored(hall, version):
    return hall.store.files.exists(Shelf.BUNDLES, version.bundle_hash)


def await_removal(hall, version):
    """The coordinator's own job may have taken the team's change up, and still be at it."""
    wait_for(lambda: not is_stored(hall, version), "the source to go", 20)


def test_a_renamed_member_keeps_their_team_and_their_uploads(hall, course):
    contest = course("red", assistants=[])
    contest.upload("red")
    old, new = contest.person("red"), contest.person("renamed")
    contest.edit(assistants=[old])
    hall.client().accounts.RenameUser(accounts_pb2.RenameUserRequest(name=old, new_name=new))
    shown = contest.get(contest["red"])
    assert shown.own.team.members == shown.settings.assistants == [new]
    assert shown.own.versions[0].uploader == new
    assert contest.send("red", LAST).version == 2
    assert not holding(hall, old)[1:], "only the audit line of the rename has the old name"


def test_deleted_members_names_go_and_the_others_results_stay(hall, course):
    contest = course(join="open", team_size=2, baselines=EASY)
    solo, founder, partner, rival = map(contest.newcomer, ("solo", "founder", "partner", "rival"))
    contest.join(partner, code=contest.join(founder).code)
    contest.join(solo), contest.join(rival, team="rivals")
    contest.extend(contest.person("solo"), hours=2)
    sources = {"solo": variant(901), "founder": variant(902), "rival": LAST}
    versions = {name: contest.upload(name, source) for name, source in sources.items()}
    final, marks = contest.final(), contest.marks()

    for name in ("solo", "founder"):
        request = accounts_pb2.DeleteUserRequest(name=contest.person(name))
        hall.client().accounts.DeleteUser(request)
        wait_for(lambda name=name: not holding(hall, contest.person(name)), "the name to go", 20)

    def results(report):
        return [(row.rank, row.points, row.player.entrant) for row in report.standings.rows]

    assert results(hall.tournament(final.tournament.id)) == results(final)
    own, now = contest.get(partner).own, contest.marks()
    assert own.team.name.startswith("team-") and own.versions[0].uploader.startswith("deleted-")
    assert own.versions[0].bundle_hash == versions["founder"].bundle_hash
    assert now.keys() == {own.team.name, "rivals"} and now["rivals"] == marks["rivals"]
    earlier = marks[contest.person("founder")]
    assert (now[own.team.name].baselines, now[own.team.name].rank) == (
        earlier.baselines,
        earlier.rank,
    )
    await_removal(hall, versions["solo"])


def test_a_deleted_users_sources_go_from_a_team_that_they_have_left(hall, course):
    contest = course("left", "joined", team_size=2)
    version, person = contest.upload("left", variant(903)), contest.person("left")
    contest.roster((person, "joined"))
    hall.client().accounts.DeleteUser(accounts_pb2.DeleteUserRequest(name=person))
    wait_for(lambda: not holding(hall, person), "the name to go", 20)
    await_removal(hall, version)
    assert [team.bot for team in contest.get().teams] == ["", ""]


def test_sources_that_a_backup_is_reading_go_after_it(hall, course):
    contest = course("solo")
    version, person = contest.upload("solo", variant(904)), contest.person("solo")
    redis = hall.store.connection.redis
    redis.rpush(keys.JOURNAL, " ")
    hall.client().accounts.DeleteUser(accounts_pb2.DeleteUserRequest(name=person))
    wait_for(lambda: not hall.store.name_changes.pending(), "the deletion to end", 20)
    redis.delete(keys.JOURNAL)
    assert is_stored(hall, version)
    with hall.later(HOUR_S):
        hall.store.storage.collect()
    assert not is_stored(hall, version)
