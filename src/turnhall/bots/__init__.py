"""What a bot is and how it is spoken to, apart from how it is run.

`bundle` packs a bot's files, through `archives` and `contents`. `manifest` reads what it says about
itself, with `commands` and `params`; `mains` and `layout` find what it leaves unsaid. `messages` is
the bot protocol.
"""

# Set in the environment of every bot, so that the SDK can tell a bot from any other importer.
BOT_MARKER = "TURNHALL_BOT"
# Starts the output of a check that failed for want of a sandbox or a compiler on the workers.
HALL_COULD_NOT_CHECK = "The hall could not check it, which is no fault of the bot's"
