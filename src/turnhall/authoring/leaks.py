"""Finds a place, in what others are shown, that keeps spelling out a seat's secret.

One match proves nothing, since a bid of 5 may well equal a hidden die. So each place is compared
with the secret, and with a decoy: the same seat's secret in an earlier game. It leaks if it nearly
always shows the secret, and shows the decoy so seldom that this can't be luck.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from turnhall.gamekit import Ruling, State

_WORD = re.compile(r"[^\W_]+")
_MIN_SHARE_OF_HITS = 0.95
_MAX_LUCK = 1e-8
_ITEMS_OF_A_LIST = 8
_MOVES_OF_A_GAME = 60
_MIN_WORDS_OF_A_DEAL = 4
_MAX_SEAT_COUNTS = 5

Words = tuple[str, ...]


class Leak(NamedTuple):
    text: str
    game: int
    move_count: int


class _Sighting(NamedTuple):
    is_hit: bool
    is_hit_by_luck: bool
    move_count: int


class Leaks:
    def __init__(self, may_reveal: Sequence[str]) -> None:
        self._may_reveal = set(may_reveal)
        self._secrets: list[list[dict[str, Words]]] = []
        """For each game, after each move, by name."""
        self._sightings: dict[str, dict[tuple[int, Words], _Sighting]] = defaultdict(dict)
        """By place. A secret counts once in a game, however long it is held."""
        self._first_views: list[dict[str, Words]] = []
        self.has_seen_secrets = False

    def begin(self, state: State) -> None:
        self._secrets.append([])
        self._first_views.append({key: _words(part) for key, part in state.view(None).items()})
        self.observe(None, state)

    def observe(self, ruling: Ruling | None, state: State) -> None:
        if state.outcome or len(self._secrets[-1]) > _MOVES_OF_A_GAME:
            return
        seats = range(len(state.scores))
        owned = {_secret_of(seat): held for seat, held in enumerate(state.holdings())}
        unowned = {f"the hidden {name}": text for name, text in state.hidden_values().items()}
        secrets = {
            name: words for name, text in (owned | unowned).items() if (words := _words(text))
        }
        self._secrets[-1].append(secrets)
        self.has_seen_secrets |= bool(secrets)
        for viewer in (None, *seats) if secrets else ():
            who = "a viewer" if viewer is None else f"seat {viewer}"
            places = list(self._places(ruling, state, viewer))
            for name, secret in secrets.items():
                if name != _secret_of(viewer) and (decoy := self._decoy(name)):
                    self._compare(places, f"{name} to {who}", secret, decoy)
                    if ruling and name == _secret_of(ruling.seat):
                        self._compare(places, f"the last mover's secret to {who}", secret, decoy)

    def _decoy(self, name: str) -> Words:
        """From the same point of an earlier game, since secrets may depend on how far it is."""
        *earlier, held = self._secrets
        for game in reversed(earlier):
            secrets = game[min(len(held), len(game)) - 1]
            if secrets.keys() == held[-1].keys():
                return secrets[name]
        return ()

    def dealt_in_the_open(self) -> list[str]:
        """The keys of a viewer's first view that look like a shuffled deck or a deal."""
        views = self._first_views
        return [
            key
            for key, words in views[0].items()
            if key not in self._may_reveal and len(words) >= _MIN_WORDS_OF_A_DEAL
            if len({view.get(key) for view in views}) > max(_MAX_SEAT_COUNTS, len(views) // 2)
        ]

    def _places(
        self, ruling: Ruling | None, state: State, viewer: int | None
    ) -> Iterator[tuple[str, Words]]:
        for key, value in state.view(viewer).items():
            if key not in self._may_reveal:
                yield from _parts(f"the view's {key}", value)
        if not self._may_reveal:
            yield "the drawing", _words(state.draw(viewer))
        if ruling and ruling.seat != viewer:
            for key, text in (("move", ruling.public_move), ("note", ruling.note)):
                if key not in self._may_reveal:
                    yield from _parts(f"the public {key}", text)

    def _compare(
        self, places: list[tuple[str, Words]], whose: str, secret: Words, decoy: Words
    ) -> None:
        game, move_count = len(self._secrets) - 1, len(self._secrets[-1]) - 1
        for place, words in places:
            self._sightings[f"{place} shows {whose}"].setdefault(
                (game, secret if len(words) > 1 else (*secret, *words)),
                _Sighting(_shows(words, secret), _shows(words, decoy), move_count),
            )

    def worst(self) -> Leak | None:
        leaks = []
        for text, seen in self._sightings.items():
            hits = [(game, each.move_count) for (game, _), each in seen.items() if each.is_hit]
            by_luck = (1 + sum(each.is_hit_by_luck for each in seen.values())) / (1 + len(seen))
            luck = _luck(len(hits), len(seen), by_luck)
            if len(hits) >= _MIN_SHARE_OF_HITS * len(seen) and luck < math.log(_MAX_LUCK):
                told = (
                    f"{text}: in {len(hits)} of {len(seen)} positions, where luck would give about "
                    f"{by_luck:.0%}. If that is meant, name it in may_reveal."
                )
                leaks.append((luck, Leak(told, *hits[0])))
        return min(leaks)[1] if leaks else None


def _secret_of(seat: int | None) -> str:
    return f"seat {seat}'s secret"


def _luck(hits: int, tries: int, chance: float) -> float:
    """The logarithm of a bound on the chance of so many hits or more."""
    return math.log(math.comb(tries, hits)) + hits * math.log(chance)


def _shows(words: Words, secret: Words) -> bool:
    """One word shows a part of it. A longer text must hold all of it, in order."""
    if len(words) == 1:
        return words[0] in secret
    return f" {' '.join(secret)} " in f" {' '.join(words)} "


def _words(value: object) -> Words:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return tuple(word for item in value for word in _words(item))
    return () if value is None else tuple(_WORD.findall(str(value)))


def _parts(place: str, value: object) -> Iterator[tuple[str, Words]]:
    if not (words := _words(value)):
        return
    yield place, words
    if isinstance(value, dict):
        for key in list(value)[:_ITEMS_OF_A_LIST]:
            yield from _parts(f"{place}[{key!r}]", value[key])
    elif isinstance(value, list | tuple):
        for index in (*range(min(len(value), _ITEMS_OF_A_LIST)), -1):
            yield from _parts(f"{place}[{index}]", value[index])
    elif len(words) > 1:
        # "hide 7" and "take 7" are different places.
        kind = f' "{words[0]} ..."' if words[0].isalpha() else ""
        for index, word in enumerate(words[:_ITEMS_OF_A_LIST], 1):
            yield f"word {index} of {place}{kind}", (word,)
