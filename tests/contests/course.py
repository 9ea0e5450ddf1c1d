"""A contest on a test's hall, and the bots that its teams upload."""

import datetime
import secrets

import tomli_w

from tests.support.processes import wait_for
from turnhall.client.contest_protos import contest_settings_message
from turnhall.client.protos import ruleset_message, timestamp
from turnhall.contests.file import read_contest_file
from turnhall.v1 import bots_pb2, tournaments_pb2
from turnhall.v1 import contests_pb2 as pb

HOUR_S = 3600
BOT = """import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][%d], flush=True)
"""
FIRST, LAST = BOT % 0, BOT % -1
BROKEN = "raise SystemExit('no good')\n"


def variant(number):
    return f"{FIRST}# {number}\n"


def in_hours(hours):
    moment = datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=hours)
    return moment.replace(microsecond=0)


def write_file(path, **keys):
    usual = {"game": "dots", "deadline": in_hours(1), "move_time_ms": 20_000, "openings": 1}
    usual |= {"practice_games_per_hour": 0, "baseline_games": 2, "rules": {"size": "3x3"}}
    path.write_text(tomli_w.dumps(usual | keys), encoding="utf-8")
    return path


class Course:
    """Each of `teams` has one member, whose client is `self[team]`."""

    def __init__(self, hall, folder, teams, keys):
        self.hall, self.name = hall, keys.get("name") or f"course-{secrets.token_hex(3)}"
        self.keys = {"name": self.name, "deadline": in_hours(1)} | keys
        self.file = folder / f"{self.name}.toml"
        self._calls = hall.client().contests
        self._calls.CreateContest(pb.CreateContestRequest(settings=self._settings()))
        self.tokens = {}
        if teams:
            added = self.roster(*((self.person(team), team) for team in teams))
            self.tokens = {row.team: row.token for row in added}

    def __getitem__(self, team):
        return self.hall.client(self.tokens[team])

    def person(self, name):
        return f"{name.replace('/', '')} of {self.name}"

    def newcomer(self, name):
        self.tokens[name] = self.hall.add_user(self.person(name))
        return self[name]

    def _settings(self):
        file = read_contest_file(write_file(self.file, **self.keys))
        return contest_settings_message(file.settings, ruleset_message(file.ruleset))

    def _as(self, client):
        return client.contests if client else self._calls

    def edit(self, by=None, **keys):
        earlier, self.keys = self.keys, self.keys | keys
        try:
            request = pb.EditContestRequest(contest=self.name, settings=self._settings())
            return list(self._as(by).EditContest(request).changed)
        except Exception:
            self.keys = earlier
            raise

    def roster(self, *rows, by=None):
        users = [pb.RosterRow(name=name, team=team) for name, team in rows]
        return self._as(by).AddRoster(pb.AddRosterRequest(contest=self.name, users=users)).users

    def join(self, client, **fields):
        request = pb.JoinContestRequest(contest=self.name, **fields)
        return client.contests.JoinContest(request).contest.own.team

    def get(self, by=None):
        return self._as(by).GetContest(pb.GetContestRequest(contest=self.name)).contest

    def teams(self):
        return {team.name: team for team in self.get().teams}

    def change(self, by=None, **change):
        request = pb.ChangeContestRequest(contest=self.name, **change)
        return self._as(by).ChangeContest(request).contest

    def extend(self, team, hours):
        until = timestamp(self.hall.now_ms() + hours * HOUR_S * 1000)
        return self.change(extend=pb.Extension(team=team, until=until))

    def send(self, team, source, file_name="bot.py", **fields):
        request = bots_pb2.SubmitBotRequest(
            contest=self.name, file_name=file_name, chunk=source.encode(), **fields
        )
        return self[team].bots.SubmitBot(iter([request])).version

    def upload(self, team, source=FIRST, file_name="bot.py"):
        """Wait for its check."""
        return self.checked(self.send(team, source, file_name))

    def checked(self, version):
        def state():
            request = bots_pb2.GetBotRequest(bot=version.reference)
            [found] = self.hall.client().bots.GetBot(request).versions
            return found.state != bots_pb2.VERSION_STATE_CHECKING and found

        return wait_for(state, "its check")

    def marks(self, by=None):
        def done():
            found = self._as(by).GetMarks(pb.GetMarksRequest(contest=self.name))
            return not found.pending_teams and found

        return {row.team: row for row in wait_for(done, "the marks").marks}

    def final(self):
        self.change(start_final=True)
        return self.hall.finish(wait_for(lambda: self.get().final, "the final"))

    def stop_practice(self):
        if ladder := self.get().practice:
            state = self.hall.tournament(ladder).tournament.state
            if state == tournaments_pb2.TOURNAMENT_STATE_RUNNING:
                self.hall.change(ladder, "finish")
