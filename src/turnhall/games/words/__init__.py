"""Krestoslovitsa and its relatives."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from turnhall.gamekit import Check, Fetch, Game, InputError, Json, Ruleset

if TYPE_CHECKING:
    from turnhall.gamekit import FileFormat, GameFile, Replayed


class Words(Game):
    name = "words"
    title = "Krestoslovitsa"
    rulesets = ("krestoslovitsa", "classic")
    has_chance = True
    has_secrets = True
    has_safe_previews = True
    variant: ClassVar = {"checking": "challenge"}
    paired_options: ClassVar = {"draw_from": "opposite-ends"}
    former_defaults: ClassVar = {
        "krestoslovitsa": {"lexicon": "ru-nouns"},
        "classic": {"lexicon": "en"},
    }
    house_hints: ClassVar = {"random": 1, "greedy": 1}
    file_options = ("lexicon", "words", "add_words", "drop_words")
    exclusive_options = ("lexicon", "words")
    sheet_keys = ("lexicon_hash",)

    def load(self, name: str, options: Json, base: str, folder: Path | None) -> Ruleset:
        from turnhall.games.words.loading import load

        return load(name, options, base, folder)

    def thaw(self, name: str, options: Json, fetch: Fetch) -> Ruleset:
        from turnhall.games.words.loading import thaw

        return thaw(name, options, fetch)

    def from_setup(self, setup: Json) -> Ruleset:
        from turnhall.games.words.loading import from_setup

        return from_setup(setup)

    def house_bot(self, name: str) -> Callable[[Any], str]:
        from turnhall.games.words.house import STRATEGIES

        return STRATEGIES[name]

    def checks(self) -> list[Check]:
        from turnhall.games.words.checks import english_lexicon, russian_lexicon, word_generator

        return [russian_lexicon(), english_lexicon(), word_generator()]

    def formats(self) -> Mapping[str, "FileFormat"]:
        from turnhall.games.words.gcg import Gcg

        return {"gcg": Gcg()}

    def sheet_options(self, ruleset: Ruleset) -> Json:
        from turnhall.games.words.exports import sheet_options

        return sheet_options(ruleset)

    def check_sheet_key(self, key: str, stated: str, ruleset: Ruleset) -> None:
        if stated.strip().lower() != (actual := ruleset.options().get(key)):
            raise InputError(
                f"lexicon_hash doesn't match the lexicon in use ({actual or 'there is none'}). "
                "Give the word list that the game was played with, with --lexicon."
            )

    def sheet_notices(
        self, base: str, replayed: "Replayed", replay_formerly: Callable[[], "Replayed | None"]
    ) -> Sequence[str]:
        from turnhall.games.words.sheet_notices import clean_list_notices

        return clean_list_notices(base, replayed, replay_formerly)

    def files_beside(self, ruleset: Ruleset) -> Mapping[str, Path]:
        from turnhall.games.words.exports import files_beside

        return files_beside(ruleset)

    def find_file(self, file: "GameFile", file_hash: str) -> Path:
        from turnhall.games.words.exports import find_lexicon

        return find_lexicon(file, file_hash)


GAME = Words()
