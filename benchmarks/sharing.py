"""How soon new work starts on a hall full of slow games, and a tournament's share of the slots."""

from collections import Counter
from time import perf_counter, sleep

from benchmarks.desk import CORES, new_desk
from benchmarks.figures import ROUNDS, show
from turnhall.client.transfers import submit_bot
from turnhall.v1 import accounts_pb2, bots_pb2, referee_pb2, work_pb2
from turnhall.v1 import tournaments_pb2 as pb

SLOW_MOVE_S = 5
COMPARISONS = 60
SHARE_SECONDS = 60
LOOK_EVERY_S = 0.05
BOT = """# turnhall: games = dots
import json, sys, time
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        time.sleep({seconds})
        print(message["turn"]["dots"]["free"][0], flush=True)
"""
HOUSE = ("house:random", "house:greedy")
LONG_GAME = {"name": "dots", "options_json": '{"size": "26x26"}'}
CLOCK = {"move_time_ms": 10_000}


def add_authors(client, count):
    users = [{"name": f"author{number}"} for number in range(count)]
    tokens = client.accounts.AddUsers(accounts_pb2.AddUsersRequest(users=users)).tokens
    return [client.as_user(token) for token in tokens]


def upload(desk, author, seconds, **options):
    (path := desk.folder / "bot.py").write_text(BOT.format(seconds=seconds))
    return submit_bot(author, path, path.name, **options).reference


def create(client, bots, ruleset, **settings):
    stages = [{"format": "round-robin", "games": 100_000}]
    request = pb.CreateTournamentRequest(
        settings={"name": "bench", "ruleset": ruleset, "stages": stages, "clock": CLOCK} | settings,
        entries=[{"bot": bot} for bot in bots],
        start=True,
    )
    return client.tournaments.CreateTournament(request).tournament.id


def compare(author, bots, ruleset):
    create(author, bots, ruleset, unrated=True, entrants_only=True)


def at_work(client):
    workers = client.hall.ListWorkers(work_pb2.ListWorkersRequest()).workers
    return [work for worker in workers for work in worker.work]


def seconds_until(condition):
    began = perf_counter()
    while not condition():
        if perf_counter() - began > 120:
            raise SystemExit("nothing started in two minutes")
        sleep(LOOK_EVERY_S)
    return perf_counter() - began


def waits_beside_slow_games():
    """Each kind of new work arrives at several points of the slow bots' moves."""
    waits = {"tournament": [], "check": []}
    with new_desk() as desk, desk.kept_running():
        admin = desk.client
        newcomer, *authors = add_authors(admin, 1 + 2 * len(CORES))
        for author in authors:
            bot = upload(desk, author, SLOW_MOVE_S, unchecked=True)
            compare(author, [bot, bot], LONG_GAME)
            seats = [{"bot": bot}] * 2
            author.referee.CreateMatch(
                referee_pb2.CreateMatchRequest(ruleset=LONG_GAME, seats=seats, clock=CLOCK)
            )

        def has_slot(subject):
            return lambda: any(work.subject == subject for work in at_work(admin))

        for attempt in range(2 * ROUNDS):
            sleep(SLOW_MOVE_S * (2 + attempt / ROUNDS / 2))
            cup = create(admin, HOUSE, {"name": "dots"})
            waits["tournament"].append(seconds_until(has_slot(cup)))
            admin.tournaments.ChangeTournament(
                pb.ChangeTournamentRequest(tournament_id=cup, change="CHANGE_CANCEL")
            )
            sleep(SLOW_MOVE_S * (2 + attempt / ROUNDS / 2))
            version = upload(desk, newcomer, attempt / 1000)
            waits["check"].append(seconds_until(has_slot(version)))
            seconds_until(lambda version=version: not has_slot(version)())
            [checked] = admin.bots.GetBot(bots_pb2.GetBotRequest(bot=version)).versions
            assert checked.state == bots_pb2.VERSION_STATE_PASSED, checked.check_output
    return waits


def tournaments_share(move_s):
    """Of the slots' time, sampled. The comparisons' bots take `move_s` for each move."""
    with new_desk() as desk, desk.kept_running():
        for author in add_authors(desk.client, COMPARISONS // 2):
            bot = upload(desk, author, move_s, unchecked=True)
            for rival in HOUSE:
                compare(author, [bot, rival], {"name": "dots"})
        sleep(5)
        create(desk.client, HOUSE, {"name": "dots"})
        held, looks, began = Counter(), 0, perf_counter()
        while perf_counter() - began < SHARE_SECONDS:
            held.update(work.work_class for work in at_work(desk.client))
            looks += 1
            sleep(4 * LOOK_EVERY_S)
    return held[work_pb2.WORK_CLASS_TOURNAMENT] / (looks * len(CORES))


def main():
    for kind, waits in waits_beside_slow_games().items():
        show(f"a new {kind} beside moves of {SLOW_MOVE_S} s: its wait, s", waits, "{:.1f}")
        show("  the longest", [max(waits)], "{:.1f}", at_most=SLOW_MOVE_S + 2)
    for move_s in (0, SLOW_MOVE_S):
        what = f"a tournament beside {COMPARISONS} comparisons, moves of {move_s} s"
        show(what, [tournaments_share(move_s)], "{:.0%}", at_least=0.5)


if __name__ == "__main__":
    main()
