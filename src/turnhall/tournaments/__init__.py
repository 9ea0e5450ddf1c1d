"""Plans, schedules and standings, as a pure library.

    what is decided     settings, plan; read by file and bot_list; changed by editing
    what is played      schedule opens blocks, numbered by layout; each format has its module:
                        round_robin, swiss, ladder, and bracket with knockout
    what came of it     results keeps the tally; scoring, pairings and standings show it
    the jury            corrections, redraw, recount
    experiments         comparison and tuning, which read results through pairs

The last two rows play no part in an ordinary tournament.
"""
