"""How many bots a core can keep changes the order of play and the starts, and no game."""

SCHEDULED = 14 * 13
BOT = """
import sys
with open(STARTS, "a") as file:
    file.write("s")
for line in sys.stdin:
    if line.startswith('{"start"'):
        print("ready", flush=True)
    elif line.startswith('{"turn"'):
        free = line.partition('"free":["')[2].partition('"]')[0].split('","')
        print(free[int(line.partition('"seed":')[2].partition(",")[0]) % len(free)], flush=True)
"""


def test_a_field_that_does_not_fit_plays_the_same_games(desk):
    cup, starts = desk.write_cup(bots=14, games=2), desk.folder / "starts"
    (desk.folder / "seeded.py").write_text(BOT.replace("STARTS", repr(str(starts))))

    def play(memory_mb):
        starts.write_text("")
        out, limit = desk.folder / str(memory_mb), {"TURNHALL_LIMIT_IDLE_BOTS_MB": str(memory_mb)}
        desk.cli("run", cup, "--workers", "1", "--no-sandbox", "--out", out, env=limit)
        return (out / "games.csv").read_text("utf-8").splitlines(), len(starts.read_text())

    (games, roomy_starts), (cramped_games, cramped_starts) = play(1024), play(70)
    assert len(games) == 1 + SCHEDULED and cramped_games == games
    assert roomy_starts == 14
    # Round by round, nearly every game would take a start.
    assert 14 < cramped_starts < 0.7 * SCHEDULED
