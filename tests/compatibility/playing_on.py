"""Takes up all that a release's stored hall left unfinished. That release did the same."""

from tests.support.processes import wait_for


def play_dots(hall, match, token, most_moves):
    """A person who always draws the first free line."""

    def awaited():
        seen = hall.call("GetMatch", "", match_id=match, seat_token=token)["match"]
        return seen if seen["to_move"] in (seen["seat"], -1) else None

    for _ in range(most_moves):
        seen = wait_for(awaited, "the person's turn")
        if "outcome" in seen:
            return
        play(hall, match, token, seen["dots"]["free"][0])
    wait_for(awaited, "the person's turn")


def play(hall, match, token, notation):
    reply = hall.call(
        "SubmitMove", "", match_id=match, seat_token=token, move={"notation": notation}
    )
    assert "refusal" not in reply, reply


def _record(hall, match):
    record = hall.call("GetRecord", match_id=match)["record"]
    moves = [[move["seat"], move["move"], move["points"]] for move in record["moves"]]
    return [record["players"], record["key"], moves, record["scores"]]


def finish_friendlies(hall, known):
    dots, words = known["friendlies"]["against a bot"], known["friendlies"]["between people"]
    play_dots(hall, dots["match_id"], dots["seat_tokens"][1], 12)
    for notation in ("exchange", "pass", "resign"):
        for token in words["seat_tokens"]:
            seen = hall.call("GetMatch", "", match_id=words["match_id"], seat_token=token)["match"]
            if seen["to_move"] == seen["seat"]:
                play(hall, words["match_id"], token, notation)
                break
    return [_record(hall, each["match_id"]) for each in (dots, words)]


def finish_paused(hall, known):
    cup, olga = known["cups"]["paused"], known["tokens"]["olga"]
    again = hall.call("CreateTournament", olga, resume_key="paused")
    assert (again["existed"], again["tournament"]["id"]) == (True, cup)
    hall.change(cup, "RESUME")
    return hall.outcome(cup)


def finish_open(hall, known):
    cup = known["cups"]["open-dots"]
    hall.call("EnterBot", known["tokens"]["boris"], tournament_id=cup, entry={"bot": "boris/echo"})
    hall.change(cup, "START")
    return hall.outcome(cup)


def extend_ladder(hall, known):
    cup = known["cups"]["ladder"]
    before = hall.tournament(cup)["games"]
    hall.change(cup, "RESUME")
    wait_for(lambda: hall.tournament(cup)["games"] >= before + 2, "the ladder's next games")
    hall.change(cup, "CANCEL")
    return [hall.tournament(cup)[key] for key in ("state", "error")]


def finish_contest(hall, known, name="course"):
    hall.call("ChangeContest", contest=name, start_final=True)
    final = wait_for(lambda: hall.call("GetContest", contest=name)["contest"]["final"], "the final")
    rows = hall.outcome(final)[0]
    wait_for(lambda: not hall.call("GetMarks", contest=name)["pending_teams"], "the marks")
    marks = hall.call("GetMarks", contest=name)["marks"]
    # Their deals are drawn when entry closes, so the results differ from run to run.
    return [sorted(row[:2] for row in rows), [[row["name"], [*row["baselines"]]] for row in marks]]


def sign_in(hall, known):
    by_password = hall.call("SignIn", "", name="vera", password=known["password"])
    by_link = hall.call("UseLink", "", key=known["link"], password="a later password")
    return [each["session"]["user"]["name"] for each in (by_password, by_link)]


STEPS = (finish_friendlies, finish_paused, finish_open, extend_ladder, finish_contest, sign_in)
