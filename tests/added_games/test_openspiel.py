import json
from random import Random

import pyspiel
import pytest

from tests.support.processes import run_cli
from turnhall.authoring import check_game
from turnhall.bots.messages import parse_answer, turn_line
from turnhall.client import Refused
from turnhall.errors import InputError, OptionError
from turnhall.gamekit import Deal, Refusal
from turnhall.games.openspiel.boards import BOARDS
from turnhall.games.registry import family_members, game_named
from turnhall.games.rulesets import load_ruleset
from turnhall.house.strategies import strategy
from turnhall.matches.replay import Replay
from turnhall.sdk import Turn
from turnhall.tournaments.settings import default_openings

# Views are asked for only so far, since some games are long.
MOVES_WATCHED = 40


def random_game(ruleset, seed, most=100_000):
    random = Random(seed)
    game = Replay(ruleset.start(ruleset.seat_counts[0], Deal(random.randbytes(32))))
    while game.state.outcome is None and len(game.rulings) < most:
        game.play([(None, random.choice(list(game.state.legal_moves())))])
    return game


def replayed_in_openspiel(name, game):
    """From the moves and the draws alone, as anyone could from a sheet."""
    state, rulings = pyspiel.load_game(name).new_initial_state(), iter(game.rulings)
    draws = map(int, (game.state.draws() or "").split())

    def action(seat):
        ruling = next(rulings)
        texts = {a: " ".join(state.action_to_string(seat, a).split()) for a in legal(seat)}
        [found] = [a for a, text in texts.items() if (seat, text) == (ruling.seat, ruling.move)]
        return found

    legal = state.legal_actions
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(state.chance_outcomes()[next(draws) - 1][0])
        elif state.is_simultaneous_node():
            state.apply_actions([action(s) if legal(s) else 0 for s in range(state.num_players())])
        else:
            state.apply_action(action(state.current_player()))
    assert (list(rulings), list(draws)) == ([], [])
    return state.returns()


def test_over_sixty_are_listed_after_our_own_with_their_facts():
    games = json.loads(run_cli("games", "--json").stdout)["games"]
    facts = {game["name"]: (game["has_chance"], game["has_secrets"]) for game in games}
    assert list(facts) == ["dots", "words", *family_members()] and len(facts) == 2 + 85
    kinds = [facts[f"openspiel:{name}"] for name in ("othello", "pig", "dark_hex", "kuhn_poker")]
    assert kinds == [(False, False), (True, False), (False, True), (True, True)]


@pytest.mark.parametrize("name", family_members())
def test_a_game_is_played_and_replays_in_openspiel_itself(name):
    ruleset = load_ruleset(name, {}, None)
    game = random_game(ruleset, 1)
    returns, outcome = replayed_in_openspiel(name.partition(":")[2], game), game.state.outcome
    assert outcome.ranks == tuple(1 + sum(other > own for other in returns) for own in returns)
    assert list(outcome.scores) in (returns, [round(100 * each) for each in returns])
    for state in [*game.states[:MOVES_WATCHED], game.state]:
        for seat in (None, *range(len(returns))):
            assert json.dumps(state.view(seat)) and isinstance(state.draw(seat), str)
    assert game.state.revealed().draw(None)
    for state in game.states[:-1][:MOVES_WATCHED]:
        legal = list(state.legal_moves())
        assert len(legal) == len(state.view(state.to_move)["actions"])
        assert all(parse_answer(move.encode(), ruleset) == (move, "") for move in legal)
        assert list(Turn.from_state(ruleset, state).state.legal_moves()) == legal
    for text in ("-1", "999999", "2147483648", "\0"):
        with pytest.raises(Refusal):
            game.states[0].play(game.states[0].to_move, text)


@pytest.mark.parametrize("name", ["tic_tac_toe", "pig", "leduc_poker", "goofspiel", "phantom_ttt"])
def test_each_kind_keeps_every_promise(name):
    report = check_game(f"openspiel:{name}", games=4)
    assert report.passed, report.text


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("hanabi", "win or lose together"),
        ("tarok", "draws its own chance"),
        ("negotiation", "draws its own chance"),
        ("repeated_leduc_poker", "folded"),
        ("2048", "for one player"),
        ("efg_game", "made from a file"),
        ("otello", 'Did you mean "othello"?'),
    ],
)
def test_a_game_is_refused_with_the_reason(name, why):
    with pytest.raises(InputError) as caught:
        load_ruleset(f"openspiel:{name}", {}, None)
    assert why in str(caught.value)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr("turnhall.games.openspiel.find_spec", lambda name: None)
    game_named.cache_clear()
    with pytest.raises(InputError, match=r"turnhall\[openspiel\]"):
        load_ruleset("openspiel:othello", {}, None)
    assert family_members() == []


def test_parameters_are_rules():
    ruleset = load_ruleset("openspiel:kuhn_poker", {"players": 3}, None)
    assert (ruleset.name, ruleset.seat_counts) == ("openspiel:kuhn_poker players=3", range(3, 4))
    assert sum(random_game(ruleset, 0).state.outcome.scores) == 0


@pytest.mark.parametrize(
    ("name", "rules", "why"),
    [
        ("connect_four", {"rows": -5}, "can't be played with rows = -5"),
        ("hex", {"num_rows": 100_000, "num_cols": 100_000}, "can't be played"),
        ("kuhn_poker", {"players": 9}, "seats 2 to 6, not 9"),
        ("chess", {"chess960": True}, "give it chance"),
        ("bargaining", {"instances_file": "/dev/null"}, "unknown key"),
        ("othello", {"size": 6}, "unknown key"),
    ],
)
def test_parameters_that_cannot_work_are_refused_and_crash_nothing(name, rules, why):
    with pytest.raises(OptionError) as caught:
        load_ruleset(f"openspiel:{name}", rules, None)
    assert why in str(caught.value)


@pytest.mark.parametrize("name", ["battleship", "phantom_ttt", "matrix_rps", "goofspiel"])
def test_a_secret_move_changes_nothing_that_the_others_are_shown(name):
    ruleset, shown = load_ruleset(f"openspiel:{name}", {}, None), set()
    first = ruleset.start(2, Deal(b"key"))
    for move in first.legal_moves():
        state, ruling = first.play(0, move)
        line = turn_line(ruleset, state, 1000, 0, [ruling], 0)
        shown.add((line, state.draw(1), state.draw(None), json.dumps(state.view(None))))
    assert len(shown) == 1


def test_a_seat_is_told_its_own_card_and_nothing_of_the_others():
    ruleset = load_ruleset("openspiel:leduc_poker", {}, None)
    deals = [ruleset.start(2, Deal(draws=draws)) for draws in ("1 1", "1 4", "2 1")]
    same, other_rival, other_own = [turn_line(ruleset, each, 1000, 0, [], 0) for each in deals]
    assert same == other_rival != other_own


def test_in_poker_a_seat_is_told_the_shared_card():
    state = load_ruleset("openspiel:universal_poker", {}, None).start(2, Deal(draws="1 1 1"))
    for _ in range(2):
        call = next(move for move in state.legal_moves() if "Call" in move)
        state = state.play(state.to_move, call)[0]
    assert "[Public: 2h]" in state.view(0)["observation"]


def test_a_game_with_secrets_has_no_openings(hall):
    assert default_openings("openspiel:battleship", repeats_pairings=True) == 0
    with pytest.raises(Refused, match="would make a seat's secret choices"):
        hall.create(game="openspiel:matrix_rps", openings=1)


def test_the_search_calls_with_the_best_card_and_folds_the_worst():
    ruleset, choose = load_ruleset("openspiel:kuhn_poker", {}, None), []
    for draws in ("1 2", "3 1"):
        state = ruleset.start(2, Deal(draws=draws)).play(0, "Bet")[0]
        choose.append(
            strategy("greedy", ruleset.game)(Turn.from_state(ruleset, state, time_ms=9999))
        )
    assert choose == ["Bet", "Pass"]


@pytest.mark.parametrize("name", BOARDS)
def test_a_click_makes_the_move_that_puts_a_piece_there(name):
    game = random_game(load_ruleset(f"openspiel:{name}", {}, None), 2)
    for before, ruling, after in zip(game.states, game.rulings, game.states[1:], strict=False):
        clicks = before.picture(ruling.seat).clicks
        assert clicks.keys() == set(before.legal_moves()) - {"pass"}
        marks = after.picture(None).marks()
        new = marks.items() - before.picture(None).marks().items()
        ends = {way.split()[-1] for way in clicks.get(ruling.move, ())}
        found = [json.loads(value)[1] for place, value in new if place in ends]
        assert found == [ruling.seat] * (ruling.move != "pass")


BOT = """# turnhall: games = openspiel:{game}
import pyspiel
from turnhall.sdk.openspiel import run_bot

class Last(pyspiel.Bot):
    def __init__(self, game, seat):
        pyspiel.Bot.__init__(self)
        self.seat = seat

    def step(self, state):
        assert state.observation_string(self.seat)
        return state.legal_actions(self.seat)[-1]

run_bot(Last)
"""


@pytest.mark.parametrize("game", ["backgammon", "goofspiel", "leduc_poker"])
def test_an_openspiel_bot_plays_through_the_adapter(tmp_path, game):
    (bot := tmp_path / "last.py").write_text(BOT.format(game=game))
    assert "passes the check" in run_cli("bot", "check", bot, "--move-time-ms", 20_000).stdout


def test_a_game_for_three_runs_on_a_hall_and_its_records_verify(hall, tmp_path):
    cup = hall.create(["house:random"] * 3, "openspiel:skat", games=0)
    assert hall.finish(cup).tournament.games == 3
    hall.cli("tournament", "export", cup, "--format", "records", "--out", tmp_path)
    assert run_cli("verify", *tmp_path.rglob("0*.json")).stdout.count(": valid.") == 3
