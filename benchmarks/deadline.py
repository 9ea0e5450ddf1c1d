"""A course's last minute: 200 teams upload through the site, and each one's last upload plays."""

import datetime
import random
import re
import socket
import statistics
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx

from benchmarks.desk import TURNHALL, new_desk
from benchmarks.figures import show
from turnhall.client.contest_protos import contest_settings_message
from turnhall.client.protos import ruleset_message
from turnhall.client.transfers import fetch_file
from turnhall.contests.file import read_contest_file
from turnhall.v1 import bots_pb2, tournaments_pb2
from turnhall.v1 import contests_pb2 as pb

TEAMS = 200
MINUTE_S = 60
# The boldest team presses Upload this long before the deadline.
MARGIN_S = 1
# To read the page, and choose a file again.
BETWEEN_UPLOADS_S = 10
NO_IDLE_CONNECTIONS = httpx.Limits(keepalive_expiry=1)
PAGE = "/contests/course"
FILE = """
name = "course"
game = "dots"
deadline = {deadline}
baselines = ["house:random", "house:greedy"]
final = {{ format = "swiss", rounds = 1, starts = {deadline} }}
"""
BOT = """# {label}
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(message["turn"]["dots"]["free"][0], flush=True)
"""


def upload_in_turn(site, row, times):
    """Return the last source sent, and the status and seconds of each upload."""
    outcomes = []
    # A browser tries again if the site has just closed an idle connection, and httpx does not.
    options = {"timeout": 120, "trust_env": False, "verify": False, "limits": NO_IDLE_CONNECTIONS}
    with httpx.Client(base_url=site, **options) as browser:
        browser.cookies["turnhall_token"] = row.token
        time.sleep(max(0, times[0] - 5 - time.time()))
        form = {"csrf": re.search('name="csrf" value="([^"]+)"', browser.get(PAGE).text)[1]}
        for number, due in enumerate(times):
            time.sleep(max(0, due - time.time()))
            source, began = BOT.format(label=f"{row.team} {number}"), time.perf_counter()
            files = {"file": (f"bot ({number}).py", source)}
            reply = browser.post(f"{PAGE}/upload", data=form, files=files)
            outcomes.append((reply.status_code, time.perf_counter() - began))
            browser.get(PAGE)
    return source, outcomes


def until(condition):
    give_up = time.time() + 1200
    while not (found := condition()):
        if time.time() > give_up:
            raise SystemExit("it did not happen in 20 minutes")
        time.sleep(0.5)
    return found


def source_of(client, reference):
    [version] = client.bots.GetBot(bots_pb2.GetBotRequest(bot=reference)).versions
    with zipfile.ZipFile(fetch_file(client, version.bundle_hash, bot=reference)) as bundle:
        return bundle.read(bundle.namelist()[0]).decode()


def last_minute(desk, client, site):
    deadline = int(time.time()) + MINUTE_S + 10
    moment = datetime.datetime.fromtimestamp(deadline, datetime.UTC).isoformat()
    (desk.folder / "course.toml").write_text(FILE.format(deadline=moment))
    file = read_contest_file(desk.folder / "course.toml")
    settings = contest_settings_message(file.settings, ruleset_message(file.ruleset))
    client.contests.CreateContest(pb.CreateContestRequest(settings=settings))
    people = [{"name": f"student{n}", "team": f"team{n}"} for n in range(TEAMS)]
    rows = client.contests.AddRoster(pb.AddRosterRequest(contest="course", users=people)).users

    # One to three uploads each, and ever more teams' last towards the end.
    chance, last, plans = random.Random(1), deadline - MARGIN_S, []
    for number in range(TEAMS):
        earlier = [BETWEEN_UPLOADS_S * back for back in range(number % 3, -1, -1)]
        own_last = chance.triangular(deadline - MINUTE_S + earlier[0], last, last)
        plans.append([own_last - seconds for seconds in earlier])
    with ThreadPoolExecutor(TEAMS) as pool:
        sent = list(pool.map(upload_in_turn, [site] * TEAMS, rows, plans))
    statuses, seconds = zip(*(each for _, outcomes in sent for each in outcomes), strict=True)
    show(f"uploads refused, of {len(statuses)}", [sum(s != 303 for s in statuses)], at_most=0)
    show("an upload's answer: the median, s", [statistics.median(seconds)], "{:.2f}")
    show("  the slowest", [max(seconds)], "{:.2f}")

    asked = pb.GetContestRequest(contest="course", without_teams=True)
    final = until(lambda: client.contests.GetContest(asked).contest.final)
    request = tournaments_pb2.GetTournamentRequest(tournament_id=final)
    until(lambda: client.tournaments.GetTournament(request).tournament.start_time.seconds)
    show("from the deadline to the final's start, s", [time.time() - deadline])
    entrants = client.tournaments.GetTournament(request).entrants
    played = {each.name: source_of(client, each.bot) for each in entrants}
    right = sum(played.get(row.team) == own[0] for row, own in zip(rows, sent, strict=True))
    show("teams whose last upload plays", [right], at_least=TEAMS)
    marks = pb.GetMarksRequest(contest="course")
    until(lambda: not client.contests.GetMarks(marks).pending_teams)
    show("from the deadline to everyone's marks, s", [time.time() - deadline])


def is_listening(address):
    with socket.socket() as probe:
        host, port = address.split(":")
        return probe.connect_ex((host, int(port))) == 0


def main():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = f"127.0.0.1:{unused.getsockname()[1]}"
    with new_desk() as desk, desk.kept_running():
        serve = [TURNHALL, "serve", "--http", address, "--grpc", "127.0.0.1:0", "--data", desk.data]
        with subprocess.Popen(serve, stderr=subprocess.DEVNULL) as site:
            try:
                until(lambda: site.poll() is not None or is_listening(address))
                last_minute(desk, desk.client, f"http://{address}")
            finally:
                site.terminate()


if __name__ == "__main__":
    main()
