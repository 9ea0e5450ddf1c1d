"""What a bot is and how it is spoken to, apart from how it is run."""
