"""Sheets and records of games that were played with the full word lists."""

import json

import pytest

from turnhall.games.rulesets import load_ruleset
from turnhall.matches.record import record_json
from turnhall.records.exports import sheet_text

RU_NOUNS = "06ed8931d044438d7e174b82de29a3b46e4ed0cd306b577b4eb6f5403be1e7ea"
LISTS = [("krestoslovitsa", "ru-nouns", "СВОЛОЧЬ"), ("classic", "en", "CRAP")]


def sheet(game, *moves, rest=""):
    moves = json.dumps(moves, ensure_ascii=False)
    return f'game = "{game}"\nplayers = ["A", "B"]\nmoves = {moves}\n{rest}'


def outcomes(verdict):
    return [move["outcome"] for move in verdict["moves"]]


@pytest.mark.parametrize(("game", "full", "word"), LISTS)
def test_a_sheet_that_names_no_list_says_what_the_clean_one_withdraws(
    verify, turnhall, tmp_path, game, full, word
):
    status, verdict = verify("game.toml", sheet(game, f"8H {word}"))
    assert (status, outcomes(verdict)) == (0, ["withdrawn"])
    [notice] = verdict["notices"]
    assert all(part in notice for part in (f'"{full}-clean"', word, f'lexicon = "{full}"'))
    assert notice in turnhall("verify", tmp_path / "game.toml").stdout
    _, advised = verify("game.toml", sheet(game, f"8H {word}"), "--lexicon", full)
    assert (outcomes(advised), advised["notices"]) == (["played"], [])


def test_it_says_so_only_once_the_word_is_challenged_off(verify):
    rules = '[rules]\nchecking = "challenge"'
    _, stood = verify("game.toml", sheet("classic", "8H CRAP", "accept", rest=rules))
    _, upheld = verify("game.toml", sheet("classic", "8H CRAP", "challenge", rest=rules))
    assert stood["notices"] == [] and "withdraws CRAP" in upheld["notices"][0]


def test_it_says_so_if_the_clean_list_blocks_the_game_sooner(verify):
    rest = 'draws = "ДА ЖИ"\n[rules]\ntiles = "А1x1 Д1x1 Ж1x1 И1x1"\nrack_size = 2\n'
    rest += 'drop_words = ["ДИ", "АИ"]'
    status, verdict = verify("game.toml", sheet("krestoslovitsa", "8H АД", "pass", rest=rest))
    assert (status, verdict["error"]["reason"]) == (1, "GAME_OVER")
    assert "ends the game sooner" in verdict["notices"][0]


@pytest.mark.parametrize(
    ("word", "rules"),
    [("CRPA", ""), ("CRAP", 'lexicon = "en-clean"'), ("CRAP", 'drop_words = ["crap"]')],
)
def test_it_says_nothing_where_the_default_is_not_the_cause(verify, word, rules):
    _, verdict = verify("game.toml", sheet("classic", f"8H {word}", rest=f"[rules]\n{rules}"))
    assert (outcomes(verdict), verdict["notices"]) == (["withdrawn"], [])


def test_a_remark_on_added_words_is_not_made_twice(verify, caplog):
    verify("game.toml", sheet("classic", "8H CRAP", rest='[rules]\nadd_words = ["x1"]'))
    assert len(caplog.messages) == 1


@pytest.mark.parametrize("table", ["", "[rules]\n"])
def test_a_hash_alone_names_the_full_list(verify, table):
    text = sheet("krestoslovitsa", "8H СВОЛОЧЬ", rest=f'{table}lexicon_hash = "{RU_NOUNS}"')
    status, verdict = verify("game.toml", text)
    assert (status, outcomes(verdict)) == (0, ["played"])
    assert verify("game.toml", text, "--lexicon", "ru-nouns-clean")[0] == 2
    assert verify("game.toml", text.replace(RU_NOUNS, "0" * 64))[0] == 2


@pytest.mark.parametrize(("game", "full", "word"), LISTS)
def test_exports_of_release_1_verify_under_their_name(verify, play_record, game, full, word):
    tiles = " ".join(f"{letter}1x{2 * word.count(letter)}" for letter in dict.fromkeys(word))
    for rules in ({}, {"tiles": tiles, "rack_size": len(word)}):
        ruleset = load_ruleset(game, {"lexicon": full, **rules}, None)
        ruleset.name = game
        record = play_record(ruleset, lambda state, random: next(state.legal_moves()))
        text = sheet_text(record, ruleset.files().__getitem__)
        for name, content in (("game.toml", text), ("game.json", record_json(record))):
            status, verdict = verify(name, content)
            assert (status, verdict["scores"], verdict["notices"]) == (0, record.scores, [])
            assert verdict["game"] == game or rules
