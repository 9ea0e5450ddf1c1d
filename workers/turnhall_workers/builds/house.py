"""The house bots, which need no build."""

from turnhall.bots import BOT_MARKER
from turnhall.errors import InputError, suggestion
from turnhall.files.document import shown
from turnhall.games.registry import game_named
from turnhall.house import HOUSE_BOTS, HOUSE_PREFIX, HOUSE_REFERENCES
from turnhall_workers.builds import python
from turnhall_workers.builds.toolbox import Toolbox
from turnhall_workers.sandbox import Program


def house_program(name: str, game: str) -> Program:
    """`name` is without `house:`, and `game` a name in the game registry."""
    if name not in HOUSE_BOTS:
        raise InputError(
            f"there is no house bot {shown(name)}.{suggestion(name[:60], HOUSE_BOTS)} "
            f"They are: {', '.join(HOUSE_REFERENCES)}."
        )
    hints = game_named(game).hints_for(name)
    python.compile_libraries()
    return Program(
        # -S skips the .pth files of whatever else is installed, which can double the start-up.
        command=(str(python.interpreter()), "-S", "-P", "-m", "turnhall.house", name),
        runtime=Toolbox(["python"]).runtime(),
        environment=python.environment() | {BOT_MARKER: "1"},
        trusted=True,
        placements=hints,
        name=HOUSE_PREFIX + name,
    )
