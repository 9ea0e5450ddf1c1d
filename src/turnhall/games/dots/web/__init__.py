"""Dots and Boxes on the web site."""

from turnhall.gamekit import BlankBoard, Field, Pages
from turnhall.games.dots import GAME

_SIZES = ("3x3", "4x4", ("", "5x5"), "6x6", "7x7", "8x8", "10x10")
_ANY_SIZE = {"pattern": " *[0-9]+ *[xX×хХ✕*] *[0-9]+ *", "title": "Such as 6x6, up to 26x26"}

PAGES = Pages(
    rulesets={"dots": (GAME.title, "Close boxes, and move again")},
    options=[Field("size", "Board, in dots", choices=_SIZES)],
    example_option="size=4x6",
    option_titles={"size": "{value}", "tie=replay": "draws replayed"},
    about=(
        "Two players take turns to join neighbouring dots. Whoever draws the fourth side of a box "
        "takes it and moves again, and the one with more boxes wins."
    ),
    blank_board=BlankBoard(
        Field("size", "Rows x columns of dots", "6x6", attributes=_ANY_SIZE),
        lambda size: GAME.load("dots", {"size": size}, "dots", None).setup(str),
        copies=2,
    ),
)
