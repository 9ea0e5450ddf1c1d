"""Plays a tournament out as a coordinator would, with made-up results."""

import random

from turnhall.tournaments.blocks import decode_block, encode_block
from turnhall.tournaments.plan import Plan, Stage, check_plan
from turnhall.tournaments.results import Result, Tally
from turnhall.tournaments.schedule import next_blocks
from turnhall.tournaments.standings import standings


def one_stage(stage_format, *, seats=2, max_replays=3, **options):
    return Plan((Stage(stage_format, **options),), seats, max_replays)


def preview(plan, entrants):
    """The games that are known before any result."""
    blocks = next_blocks(plan, entrants, (), Tally(), frozenset())
    return [game for block in blocks for game in block.all_games()]


def result_of(game, scores, withdrawn=(), **flags):
    forfeits = tuple("withdrawn" if entrant in withdrawn else "" for entrant in game.seats)
    scores = [-100 if cause else score for score, cause in zip(scores, forfeits, strict=True)]
    return Result(
        game.number,
        game.stage,
        game.pairing,
        game.deal,
        game.deal_size,
        game.seats,
        ranks=tuple(1 + sum(other > score for other in scores) for score in scores),
        scores=tuple(scores),
        spreads=tuple(s - max(scores[:i] + scores[i + 1 :]) for i, s in enumerate(scores)),
        forfeits=forfeits,
        **flags,
    )


def by_luck(seed):
    """Scores that depend on the game's number and seats alone, with many draws."""

    def scores(game):
        luck = random.Random(f"{seed} {game.number} {game.seats}")
        return [luck.randrange(3) for _ in game.seats]

    return scores


def better_seed_wins(game):
    return [-entrant for entrant in game.seats]


def worse_seed_wins(game):
    return list(game.seats)


def all_drawn(game):
    return [0] * len(game.seats)


class Run:
    def __init__(self, plan, entrants, scores=better_seed_wins, order=None):
        check_plan(plan, entrants)
        self.plan, self.entrants, self.scores = plan, entrants, scores
        self.order = None if order is None else random.Random(order)
        self.blocks, self.waiting, self.played = [], [], []
        self.tally, self.retired = Tally(), set()
        self.open()

    def open(self):
        for block in next_blocks(self.plan, self.entrants, self.blocks, self.tally, self.retired):
            self.blocks.append(decode_block(encode_block(block)))
            self.waiting += self.blocks[-1].all_games()

    def play(self, games=None):
        """Play that many games, or to the end."""
        stop = None if games is None else len(self.played) + games
        while self.waiting and len(self.played) != stop:
            game = self.waiting.pop(self.order.randrange(len(self.waiting)) if self.order else 0)
            self.tally.add(result_of(game, self.scores(game), self.retired))
            self.played.append(game)
            if not self.order or not self.waiting or self.order.random() < 0.5:
                self.open()
        return self

    def report(self):
        return standings(self.plan, self.entrants, self.blocks, self.tally, self.retired)

    def ranks(self):
        return {row.entrant: row.rank for row in self.report().rows}

    def pairings(self, stage=0):
        """Each pairing's first game, in order of number."""
        firsts = {}
        for game in sorted(self.played + self.waiting, key=lambda game: game.number):
            if game.stage == stage:
                firsts.setdefault(game.pairing, game)
        return list(firsts.values())
