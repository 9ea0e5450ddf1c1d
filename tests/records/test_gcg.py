import csv
import json
from pathlib import Path

import pytest

from turnhall.errors import InputError
from turnhall.games.rulesets import load_ruleset
from turnhall.records.exports import format_text

REAL_GAMES = Path(__file__).parents[3] / "shared" / "cases" / "gcg"
PLAYERS = "#player1 zoé Zoé Müller\n#player2 bo Bo\n"
MOVES = ">zoé: ACEHNOT 8G CAT +10 10\n>bo: ?DEIRSZ H7 Z.p +11 11\n"
GAME = PLAYERS + MOVES


@pytest.mark.skipif(not REAL_GAMES.is_dir(), reason="the real games are not part of the project")
def test_real_games(turnhall):
    with (REAL_GAMES / "expected.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    result = turnhall("verify", *(REAL_GAMES / row["file"] for row in rows), "--json")
    assert len(rows) >= 46
    for row, line in zip(rows, result.stdout.splitlines(), strict=True):
        verdict = json.loads(line)
        assert verdict["valid"] == (row["valid"] == "true"), row["file"]
        if verdict["valid"]:
            assert verdict["scores"] == [int(score) for score in row["final scores"].split()]
            assert verdict["finished"] == ("unfinished" not in row["holds"])
        else:
            assert verdict["error"]["reason"] == "WRONG_SCORE"
            assert row["holds"] in verdict["error"]["message"]


@pytest.mark.parametrize(
    "content",
    [
        GAME,
        GAME.encode("latin-1"),
        GAME.encode("utf-8-sig"),
        GAME.encode() + b"#note caf\xe9\n",
        "#character-encoding UTF-8\n" + GAME.replace("\n", "\r\n"),
        GAME.replace("\n", "\r"),
        GAME.replace("8G", "8g").replace("H7", "h7"),
        PLAYERS + MOVES.replace(" ", " \t  "),
        GAME.replace(": ", ":"),
        GAME.replace("Z.p", "ZAp"),
        GAME.replace("Z.p", "Z(A)p"),
        GAME.replace("+11 11", "+11 11  ZA, AT"),
        GAME.replace("+10 10", "+10").replace("+11 11", "+11 ZA"),
        GAME.replace(" +10 10", ""),
        GAME.replace("ACEHNOT", "AC").replace("?DEIRSZ", "Z______"),
        GAME.replace("ACEHNOT", "").replace("?DEIRSZ", "_"),
        GAME.replace("10\n", "10\n#note Two\n\n> she said: lines\n>bo\n#rack1 AB\n#incomplete\n"),
        PLAYERS + ">bo: - +0 0\n" + MOVES,
        GAME + ">zoé: EHNO -4 +0 10\n>bo: DEIRS -DE +0 11\n>zoé:  -  +0 10\n",
        GAME + ">zoé: EHNOS 8G ...S +6 16\n>zoé: EHNOS -- -6 10\n>bo: S 8J S +6 17\n>bo: -- -6 11",
        GAME.replace(">zoé:", ">Zoé Müller:").replace(">bo:", ">BO:"),
        GAME + "#note They said:\n>Zoé Müller: a pity\n",
        "#character-encoding ISO-8859-1\n" + GAME,
        ("#character-encoding latin99\n" + GAME).encode("latin-1"),
        GAME + ">zoé: EHNOS 8G ...S +6 16\n>zoé: EHNOS   -- +0 10",
    ],
    ids=range(25),
)
def test_a_dialect_reads_like_the_plain_file(verify, content):
    status, verdict = verify("game.gcg", content)
    assert (status, verdict["scores"], verdict["finished"]) == (0, [10, 11], False)
    assert verdict["players"] == ["Zoé Müller", "Bo"]


@pytest.mark.parametrize(("encoding", "name"), [("ISO-8859-2", "Michał"), ("KOI8-R", "Борис")])
def test_a_declared_encoding_is_heeded(verify, encoding, name):
    content = f"#character-encoding {encoding}\r\n#player1 a {name}\r\n#player2 b Bo\r\n"
    assert verify("game.gcg", content.encode(encoding))[1]["players"] == [name, "Bo"]


@pytest.mark.parametrize(
    ("ending", "scores", "winners"),
    [
        (">bo: UNKNOWN (challenge) +5 16", [10, 16], []),
        (">zoé: (challenge) -10 0", [0, 11], []),
        (">zoé: (QI?) +22 32", [32, 11], [0]),
        (">zoé: _ (_) +4 14", [14, 11], [0]),
        (">zoé: (QI) +11 21\n>bo: QI (QI) -11 0", [21, 0], [0]),
        (">zoé: E (E) -1 9\n>bo: DI (ID) +-3 8", [9, 8], [0]),
        (">zoé: (E) -1 9\n>bo: (D) -2 9", [9, 9], [0, 1]),
        (">zoé: (E) +2 12\n>zoé: (time) +-10 2\n>bo: E (time) -20 -9", [2, -9], [0]),
    ],
)
def test_bonuses_and_penalties(verify, ending, scores, winners):
    status, verdict = verify("game.gcg", GAME + ending)
    assert (status, verdict["scores"], verdict["winners"]) == (0, scores, winners)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (">zoé: S 8J S +7 17", "WRONG_SCORE"),
        (">zoé: S 8J S +6 17", "WRONG_SCORE"),
        (">zoé: S - +1 11", "WRONG_SCORE"),
        (">bo: -- -10 1", "WRONG_SCORE"),
        (">bo: -- +0 11", "WRONG_SCORE"),
        (">bo: -- +0", "WRONG_SCORE"),
        (">bo: (challenge) +5 15", "WRONG_SCORE"),
        (">zoé: (QI) +11 21", "WRONG_SCORE"),
        (">zoé: QI (QI) -22 -12", "WRONG_SCORE"),
        (">zoé: -- -10 0", "NOTHING_TO_CHALLENGE"),
        (">zoé: ABCDEFG 8J S +6 16", "NOT_ON_RACK"),
        (">zoé: _ 8G ...ABCDEFGH", "OFF_BOARD"),
        (">zoé: _ 8A ABCDEF...GH", "NOT_ON_RACK"),
        (">zoé: DS 8G DATS +5 15", "SQUARE_TAKEN"),
        (">zoé: S 8G ...(S)S +7 17", "GAP"),
        (">zoé: AT 1A AT +6 16", "NOT_CONNECTED"),
        (">zoé: Ñ 8J Ñ +6 16", "UNKNOWN_LETTER"),
    ],
)
def test_a_wrong_event_is_found(verify, line, reason):
    status, verdict = verify("game.gcg", GAME + line)
    assert (status, verdict["error"]["move"], verdict["error"]["reason"]) == (1, 3, reason)
    assert verdict["error"]["message"].startswith("line 5: ")
    assert verdict["scores"] == [10, 11]


def test_racks_that_contradict_several_placements_are_only_noted(verify):
    made_up = GAME.replace("ACEHNOT", "DEIILUV").replace("?DEIRSZ", "AAEGNOU")
    status, verdict = verify("game.gcg", made_up)
    assert (status, verdict["scores"], len(verdict["notices"])) == (0, [10, 11], 2)
    assert "the rack checks" in verdict["skipped"]
    assert verify("game.gcg", made_up.replace("+11", "+12"))[1]["error"]["reason"] == "WRONG_SCORE"


@pytest.mark.parametrize(
    ("ending", "notice"),
    [(">bo: (QQ) +40 51", "can't all be left"), (">bo: (E) +2 13\n>bo: (E) +2 15", "second time")],
)
def test_an_impossible_last_rack_is_noted(verify, ending, notice):
    [noted] = verify("game.gcg", GAME + ending)[1]["notices"]
    assert notice in noted


def test_nothing_is_placed_once_the_racks_are_counted(verify):
    verdict = verify("game.gcg", GAME + ">bo: (E) +2 13\n>zoé: S 8J S +6 16")[1]
    assert verdict["error"]["reason"] == "GAME_OVER"


def test_what_is_odd_but_happens_at_real_boards_is_only_noted(verify):
    status, verdict = verify("game.gcg", GAME + ">bo: Z 8J Z +15 26\nstray")
    assert status == 0
    assert [note.split(": ")[0][:6] for note in verdict["notices"]] == [
        "lines ",
        "line 5",
        "line 5",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a GCG file"),
        (GAME + ">cy: S 8J S +6 6", "line 5: "),
        (GAME + ">zoé: S 8J +6 16", "line 5: "),
        (GAME + ">zoé: S 8J S +6x 16", '"+6x" is not a score'),
        (GAME + ">zoé: (QI)", "how many points"),
        (GAME + GAME, "A file holds one game"),
        (GAME + ">bo: - +0 11\n" * 9_999, "10,000 moves"),
    ],
    ids=range(7),
)
def test_an_unreadable_file(verify, content, message):
    status, verdict = verify("game.gcg", content)
    assert status == 2
    assert message in verdict["error"]["message"]


def test_words_are_looked_up_only_with_a_lexicon(verify, tmp_path):
    (tmp_path / "list.txt").write_text("cat\n")
    lexicon = ("--lexicon", tmp_path / "list.txt")
    assert verify("game.gcg", GAME)[1]["skipped"] == ["the dictionary"]
    status, verdict = verify("game.gcg", GAME, *lexicon)
    assert (status, verdict["error"]["reason"], verdict["error"]["move"]) == (1, "NOT_A_WORD", 2)
    assert verify("game.gcg", GAME + ">bo: -- -11 0", *lexicon)[0] == 0
    status, verdict = verify("game.gcg", GAME, *lexicon, "--rule", "checking=challenge")
    assert status == 0
    assert "ZAP" in verdict["notices"][0]


def test_another_ruleset_scores_differently(verify):
    russian = "#tile-distribution russian\n>a: ЗАБОР 8H ЗАБОР +21 21\n"
    assert "--game" in verify("game.gcg", russian)[1]["error"]["message"]
    assert verify("game.gcg", russian, "--game", "krestoslovitsa", "--rule", "board=plain")[0] == 0
    assert verify("game.gcg", russian, "--game", "dots")[0] == 2


def erratic_move(state, random):
    view = state.view(state.to_move, hints=1)
    if view["asked"] == "challenge":
        return random.choice(["accept", "challenge"])
    luck = random.random()
    if luck < 0.1 and view["bag"] >= 7:
        return f"exchange {view['rack'][:2]}"
    if luck > 0.9 or not view["placements"]:
        return "pass"
    best = view["placements"][0]["move"]
    blank = next((letter for letter in best if letter.islower()), None)
    is_new = blank and blank not in "".join(view["board"])
    return best.replace(blank, "q") if is_new and luck < 0.7 else best


@pytest.mark.parametrize(
    ("rules", "choose", "shows"),
    [
        ({}, erratic_move, " -- -"),
        ({"checking": "challenge"}, erratic_move, " -- -"),
        ({"checking": "challenge", "failed_challenge": "points"}, erratic_move, "(challenge) +5"),
        ({"ending": "blocked"}, erratic_move, ") -"),
        ({}, lambda state, random: "pass", ") -"),
        ({}, lambda state, random: "resign", "#note anna_k resigns"),
    ],
)
def test_an_exported_game_verifies_with_the_same_scores(verify, play_record, rules, choose, shows):
    ruleset = load_ruleset("classic", rules, None)
    exported = ""
    for seed in range(3):
        record = play_record(ruleset, choose, seed)
        text = format_text("gcg", record, ruleset.files().__getitem__)
        status, verdict = verify("game.gcg", text)
        assert (status, verdict["scores"], verdict["notices"]) == (0, record.scores, [])
        assert verdict["players"] == record.players
        # GCG shows an end only by the tiles left over, and a blocked game may have none.
        if "ending" not in rules:
            assert verdict["finished"] == (record.reason != "resigned")
        exported += text
    assert shows in exported


@pytest.mark.parametrize(("game", "rules"), [("dots", {}), ("classic", {"board": "plain"})])
def test_only_the_classic_game_is_exported(play_record, game, rules):
    ruleset = load_ruleset(game, rules, None)
    record = play_record(ruleset, lambda state, random: "resign")
    with pytest.raises(InputError, match="two-player classic"):
        format_text("gcg", record, ruleset.files().__getitem__)
