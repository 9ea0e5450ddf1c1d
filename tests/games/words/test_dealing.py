"""W1, W5 and W6: seats, racks, drawing and exchanging."""

from collections import Counter

import pytest

from tests.games.words.table import after, dealt, reason, ruleset, ruling
from turnhall.errors import InputError
from turnhall.gamekit import Deal
from turnhall.games.words.rules import seating

RACKS = "ААБЗОПР ЕКЛМООТ"


@pytest.mark.parametrize(("game", "tiles"), [("krestoslovitsa", 129), ("classic", 100)])
@pytest.mark.parametrize("seats", range(2, 7))
def test_w1_each_seat_draws_a_full_rack_in_turn(game, tiles, seats):
    state = ruleset(game).start(seats, Deal(key=b"key"))
    drawn = [sorted(state.draws()[7 * seat : 7 * seat + 7]) for seat in range(seats)]
    assert list(map(sorted, state.racks)) == drawn
    assert (state.to_move, state.view(None)["bag"]) == (0, tiles - 7 * seats)


@pytest.mark.parametrize("size", [2, 10])
def test_w1_a_full_rack_is_rack_size(size):
    assert list(map(len, dealt("", rack_size=size).racks)) == [size, size]


@pytest.mark.parametrize("seats", [1, 7])
def test_w1_two_to_six_can_play(seats):
    with pytest.raises(InputError, match="2 to 6 players"):
        dealt("", seats=seats)


def test_w1_there_must_be_a_full_rack_for_every_seat():
    with pytest.raises(InputError, match="too few for 3 racks"):
        dealt("", seats=3, tiles="А1x20")


def test_w1_the_given_order_is_kept():
    assert ruleset().seating(4, b"key") == (0, 1, 2, 3)


def test_w1_a_blank_sits_first_then_alphabet_order_and_those_who_tie_draw_again(monkeypatch):
    # Places in the bag ЯЯЯАА??: the players draw А ? А Я, and the two with А then draw А and Я.
    places = [3, 5, 3, 0, 3, 0]
    monkeypatch.setattr(seating, "choose", lambda key, purpose, index, count: places[index])
    rules = ruleset(order="draw", tiles="Я1x3 А1x2 ?0x2", rack_size=2)
    assert rules.seating(4, b"key") == (1, 3, 2, 0)


def test_w1_the_draw_gives_every_order_a_fair_chance():
    rules = ruleset(order="draw")
    orders = Counter(rules.seating(3, str(key).encode()) for key in range(600))
    assert len(orders) == 6
    assert min(orders.values()) > 70


def test_w5_the_player_draws_back_up_to_a_full_rack():
    assert dealt(f"{RACKS} ВГДЖИ", "8H ЗАБОР").racks == ("АВГДЖИП", "ЕКЛМООТ")


def test_w5_the_player_draws_only_what_the_bag_holds():
    state = dealt("", "8H ААА", tiles="А1x7 Б1x7 В1x1")
    assert (state.racks[0], state.view(None)["bag"]) == ("ААААВ", 0)


def test_when_the_draws_run_out_the_bag_gives_its_tiles_in_order():
    assert dealt("В", tiles="?0x1 Б1x2 В1x1 А1x3", rack_size=3).racks == ("?БВ", "БАА")


def test_a_draw_of_a_tile_that_is_not_in_the_bag_is_an_error():
    with pytest.raises(InputError, match=r'tile 2 of "draws" is "Ф"'):
        dealt("ФФ")


def test_w6_a_pass_only_gives_up_the_turn():
    state = dealt(RACKS, "pass")
    assert (state.to_move, state.racks, state.scores) == (1, tuple(RACKS.split()), (0, 0))


@pytest.mark.parametrize("move", ["exchange", "exchange РПОЗБАА", "EXCHANGE а а б з о п р"])
def test_w6_an_exchange_changes_the_whole_rack_and_hides_it(move):
    state = dealt(f"{RACKS} ВГДЖИКЛ")
    assert after(state, move).racks[0] == "ВГДЖИКЛ"
    exchange = ruling(state, move)
    assert (exchange.move, exchange.public_move) == ("exchange ААБЗОПР", "exchange 7")


def test_w6_new_tiles_are_drawn_before_the_old_go_back():
    state = dealt("", "exchange", tiles="А1x2 Б1x2 В1x2", rack_size=2)
    assert (state.racks, state.bag.tiles) == (("ВВ", "ББ"), "АА")


@pytest.mark.parametrize(
    ("move", "expected"),
    [("exchange Б", "NOT_ON_RACK"), ("exchange А", "EXCHANGE_ALL"), ("exchange", "BAG_TOO_SMALL")],
)
def test_w6_checks_the_rack_then_the_whole_rack_then_the_bag(move, expected):
    assert reason(dealt("", tiles="А1x2 Б1x3", rack_size=2), move) == (expected, "W6")


def test_w6_exchange_any_takes_part_of_a_rack():
    assert dealt(f"{RACKS} ЮЯ", "exchange ЗА", exchange="any").racks[0] == "АБОПРЮЯ"


def test_w6_even_one_tile_needs_a_full_rack_in_the_bag():
    state = dealt("", tiles="А1x2 Б1x3", rack_size=2, exchange="any")
    assert reason(state, "exchange А") == ("BAG_TOO_SMALL", "W6")


def test_a_view_shows_no_rack_but_its_own():
    state = dealt(RACKS)
    assert [state.view(seat)["rack"] for seat in (0, 1, None)] == [*RACKS.split(), ""]
    assert "З" not in str(state.view(1)) + state.draw(1) + state.draw(None)
