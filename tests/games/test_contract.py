"""What every game promises to the referee, the workers and the tools."""

import hashlib
import json
import shutil
from importlib import import_module
from random import Random

import pytest
from google.protobuf import json_format
from hypothesis import given, settings
from hypothesis import strategies as st

from turnhall.errors import InputError
from turnhall.gamekit import BadNotation, Deal, Refusal
from turnhall.games.registry import entry_points, game_named, installed_games
from turnhall.games.rulesets import load_ruleset, options_json, ruleset_id, thaw_ruleset
from turnhall.matches.record import RecordedMove, record_json, record_of, replay
from turnhall.records.exports import files_beside, sheet_text
from turnhall.records.game_files import NO_OVERRIDES, replay_file

WORDS = [
    "ОН",
    "НО",
    "ТО",
    "ОТ",
    "НА",
    "ТА",
    "КОТ",
    "ТОК",
    "ТОН",
    "КОН",
    "ОКО",
    "ТАК",
    "АКТ",
    "НОТА",
]
SMALL_SET = {"words": WORDS, "tiles": "А1x6 К2x5 Н1x5 О1x8 Т1x6 ?0x3", "rack_size": 4}
TABLES = {
    "dots": ("dots", {}, 2),
    "dots, narrow": ("dots", {"size": "2x6", "long_lines": "refuse", "tie": "replay"}, 2),
    "words": ("krestoslovitsa", SMALL_SET, 2),
    "words, challenges": ("krestoslovitsa", SMALL_SET | {"checking": "challenge"}, 4),
    "words, going out": ("classic", SMALL_SET | {"redeem": "any", "aliases": {"Ё": "О"}}, 3),
    "dice": ("dice", {}, 2),
}
SEEDS = range(4)

pytestmark = pytest.mark.usefixtures("with_dice")


@pytest.fixture(scope="module", params=TABLES)
def table(request, with_dice):
    game, rules, seats = TABLES[request.param]
    return load_ruleset(game, rules, None), seats


def key_of(seed):
    return hashlib.sha256(bytes([seed])).digest()


def random_game(ruleset, seats, seed):
    """The positions and rulings of a game; in one of four, somebody resigns."""
    random = Random(seed)
    states, rulings = [ruleset.start(seats, Deal(key=key_of(seed)))], []
    while (state := states[-1]).outcome is None:
        resigns = seed % 4 == 3 and len(rulings) == 3
        move = "resign" if resigns else random.choice(list(state.legal_moves()))
        state, ruling = state.play(state.to_move, move)
        states.append(state)
        rulings.append(ruling)
    return states, rulings


@pytest.fixture(scope="module")
def games(table):
    return [random_game(*table, seed) for seed in SEEDS]


def steps(games):
    for states, rulings in games:
        yield from zip(states, rulings, states[1:], strict=False)


def everything_in(state):
    views = [state.view(seat) for seat in (None, *range(len(state.scores)))]
    return json.dumps([views, state.holdings(), state.draws(), state.scores, state.to_move])


def through_proto(ruleset, kind, value):
    """Only the built-in games have messages of their own. Others travel as JSON."""
    if entry_points()[ruleset.game].package != "turnhall":
        return json.loads(json.dumps(value))
    module = import_module(f"turnhall.v1.{ruleset.game}_pb2")
    message = json_format.ParseDict(value, getattr(module, ruleset.game.title() + kind)())
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


def test_every_game_is_covered():
    assert {load_ruleset(game, rules, None).game for game, rules, _ in TABLES.values()} == set(
        installed_games()
    )


def test_the_setup_is_its_message_with_every_field(table):
    setup = table[0].setup(lambda file_hash: f"/files/{file_hash}")
    assert through_proto(table[0], "Setup", setup) == setup


def test_a_view_is_its_message_with_every_field(table, games):
    for state in games[0][0]:
        for seat in (None, state.to_move):
            view = state.view(seat, hints=3)
            present = {key: value for key, value in view.items() if value is not None}
            assert through_proto(table[0], "View", view) == present


def test_thawing_gives_the_same_ruleset_and_the_same_game(table, games):
    ruleset, seats = table
    options = json.loads(options_json(ruleset))
    thawed = thaw_ruleset(ruleset.game, ruleset.name, options, ruleset.files().__getitem__)
    assert (ruleset_id(thawed), thawed.name) == (ruleset_id(ruleset), ruleset.name)
    assert random_game(thawed, seats, 0)[1] == games[0][1]


def test_a_bot_rebuilds_the_position_from_its_setup_and_view(table, games):
    ruleset, files = table[0], table[0].files()
    setup = json.loads(json.dumps(ruleset.setup(lambda file_hash: str(files[file_hash]))))
    own = game_named(ruleset.game).from_setup(setup)
    for state, ruling, _ in steps(games):
        view = json.loads(json.dumps(state.view(ruling.seat)))
        restored = own.restore(ruling.seat, list(state.scores), view)
        assert restored.view(ruling.seat) == view
        assert list(restored.legal_moves()) == list(state.legal_moves())
        assert restored.play(ruling.seat, ruling.move)[1] == ruling


def test_the_canonical_move_repeats_its_ruling_and_the_position_never_changes(games):
    for state, ruling, after in steps(games):
        before = everything_in(state)
        again, repeated = state.play(ruling.seat, ruling.move)
        assert (repeated, everything_in(again)) == (ruling, everything_in(after))
        assert everything_in(state) == before


def test_a_stand_in_has_a_legal_move(games):
    for state, _, _ in steps(games):
        assert state.idle_move() in state.legal_moves()


def test_lines_add_up_to_the_scores(games):
    def added(scores, lines):
        return tuple(
            score + sum(line.points for line in lines if line.seat == seat)
            for seat, score in enumerate(scores)
        )

    for state, ruling, after in steps(games):
        assert added(state.scores, ruling.lines) == ruling.scores
        assert all(line.rule for line in ruling.lines) and ruling.rule
        if after.outcome:
            assert added(ruling.scores, after.outcome.lines) == after.outcome.scores


def test_the_winners_are_those_ranked_first_and_a_dropout_is_last(games):
    for states, rulings in games:
        outcome = states[-1].outcome
        assert outcome.winners == tuple(s for s, rank in enumerate(outcome.ranks) if rank == 1)
        for ruling in rulings:
            if ruling.move == "resign":
                assert outcome.ranks[ruling.seat] == len(outcome.ranks)


def test_g1_is_checked_first_and_in_order(games):
    first, last = games[0][0][0], games[0][0][-1]
    for state, seat, reason in [
        (last, 9, "GAME_OVER"),
        (first, 1, "NOT_YOUR_TURN"),
        (first, 0, "BAD_NOTATION"),
    ]:
        with pytest.raises(Refusal) as caught:
            state.play(seat, "no move at all")
        assert (caught.value.reason, caught.value.rule) == (reason, "G1")
    assert list(last.legal_moves()) == []


def test_too_few_or_too_many_cannot_play(table):
    ruleset = table[0]
    for seats in (ruleset.seat_counts[0] - 1, ruleset.seat_counts[-1] + 1):
        with pytest.raises(InputError):
            ruleset.start(seats, Deal(key=b"key"))


@pytest.mark.parametrize("message", [{}, {"line": 1}, {"resign": "yes"}, {"placement": []}])
def test_json_that_is_no_move_is_bad_notation(table, message):
    with pytest.raises(BadNotation):
        table[0].notation(message)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.integers(0, 200), st.integers(0, 12), st.integers(0, 3), st.data())
def test_a_damaged_move_is_ruled_on_or_refused_and_changes_nothing(games, turn, at, cut, data):
    states, rulings = games[0]
    state, ruling = states[turn % len(rulings)], rulings[turn % len(rulings)]
    inserted = data.draw(st.text("acz019-HJ .;?ОТк\n", max_size=3) | st.text(max_size=4))
    before = everything_in(state)
    try:
        state.play(ruling.seat, ruling.move[:at] + inserted + ruling.move[at + cut :])
    except Refusal as refusal:
        assert refusal.reason.isupper() and refusal.rule and refusal.message
    assert everything_in(state) == before


def test_every_move_is_analysed(table, games):
    states, rulings = (part[-10:] for part in (games[0][0][:-1], games[0][1]))
    analyses = table[0].analyse(states, [ruling.move for ruling in rulings])
    assert len(analyses) == len(rulings)
    assert min(analysis.loss for analysis in analyses if analysis.loss is not None) >= 0


@pytest.mark.parametrize("seed", SEEDS)
def test_a_record_and_its_sheet_replay_to_the_score(table, games, seed, tmp_path):
    (ruleset, seats), (states, rulings) = table, games[seed]
    outcome, fetch = states[-1].outcome, ruleset.files().__getitem__
    players = [f'Аня "{seat}" \\ #' for seat in range(seats)]
    moves = [
        RecordedMove(r.seat, r.move, r.points, forfeit="timeout" * (r.move == "resign"))
        for r in rulings
    ]
    record = record_of("m1", ruleset, players, key_of(seed), moves, outcome)
    assert replay(record, fetch).rulings == rulings
    for name, path in files_beside(ruleset).items():
        shutil.copy(path, tmp_path / name)
    (tmp_path / "game.json").write_bytes(record_json(record))
    (tmp_path / "game.toml").write_text(sheet_text(record, fetch), encoding="utf-8")
    for name in ("game.json", "game.toml"):
        verdict = replay_file(tmp_path / name, NO_OVERRIDES).verdict
        assert (verdict.error, verdict.rulings, verdict.players) == (None, rulings, record.players)
        assert (verdict.scores, verdict.winners) == (outcome.scores, outcome.winners)
        assert not verdict.skipped
