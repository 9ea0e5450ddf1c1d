"""Tells the typist of a sheet that names no word list when the clean one has changed its game."""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

from turnhall.gamekit import Replayed, Ruling
from turnhall.games.words.lexicon.built_in import FULL_LISTS
from turnhall.games.words.rules.options import DEFAULT_LEXICONS
from turnhall.games.words.ruleset import WordsRuleset


def clean_list_notices(
    base: str, replayed: Replayed, replay_formerly: Callable[[], Replayed | None]
) -> list[str]:
    verdict = replayed.verdict
    withdrawn = cast(WordsRuleset, replayed.ruleset).missing(_withdrawn_words(verdict.rulings))
    if not (withdrawn or verdict.error) or (former := replay_formerly()) is None:
        return []
    full = cast(WordsRuleset, former.ruleset)
    if words := [word for word in withdrawn if not full.missing([word])]:
        effect = f"withdraws {', '.join(words)}"
    elif verdict.error and not former.verdict.error:
        # A game is blocked sooner if only an excluded word could be placed.
        effect = "ends the game sooner"
    else:
        return []
    clean = DEFAULT_LEXICONS[base]
    return [
        f'the sheet names no word list, so it is checked with "{clean}", which leaves out'
        f" obscenities and slurs, and {effect}. If the game was played with the full list, add"
        f' lexicon = "{FULL_LISTS[clean]}" under [rules], or give --lexicon {FULL_LISTS[clean]}.'
    ]


def _withdrawn_words(rulings: Sequence[Ruling]) -> Iterator[str]:
    """The words of each placement that the referee or a challenge took off."""
    placed: list[str] = []
    for ruling in rulings:
        placed = [word.word for word in ruling.words] or placed
        if ruling.outcome in ("withdrawn", "upheld"):
            yield from placed
