"""What a bot is and how it is spoken to, apart from how it is run."""

# Set in the environment of every bot, so that the SDK can tell a bot from any other importer.
BOT_MARKER = "TURNHALL_BOT"
