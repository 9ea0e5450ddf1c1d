"""The word game on the web site."""

from turnhall.gamekit import BlankBoard, Field, Pages
from turnhall.games.words.rules.layout import NAMED_BOARDS

_CHECKING = (("", "by the referee, at once"), ("challenge", "only when challenged"))

PAGES = Pages(
    rulesets={
        "krestoslovitsa": ("Krestoslovitsa", "Crosswords of Russian nouns"),
        "classic": ("Classic", "The English crossword game"),
    },
    options=[Field("checking", "Words are checked", choices=_CHECKING)],
    example_option="exchange=any",
    file_noun="word list",
    option_titles={
        "checking=challenge": "with challenges",
        "draw_from=opposite-ends": "drawing from opposite ends",
        "lexicon": "word list {value}",
    },
    about=(
        "A crossword game for two to six players, of the same family as Scrabble and Erudit. Lay "
        "Russian nouns from seven tiles so that they cross the words on the board. Rare letters "
        "and coloured squares score more. Classic is the same game in English."
    ),
    blank_board=BlankBoard(
        Field("board", "Board", "krestoslovitsa", tuple(NAMED_BOARDS)),
        lambda name: {"board": NAMED_BOARDS[name]},
    ),
)
