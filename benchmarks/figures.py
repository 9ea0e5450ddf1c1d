"""Prints a measurement: the median of its rounds, their range, and how it meets its target."""

import os
import statistics

ROUNDS = int(os.environ.get("BENCH_ROUNDS", "3"))


def show(what, samples, form="{:,.0f}", *, at_least=None, at_most=None):
    median = statistics.median(samples)
    spread = f"({form.format(min(samples))} to {form.format(max(samples))})"
    line = f"{what:<58}{form.format(median):>11}  {spread if len(samples) > 1 else '':<24}"
    if at_least is not None:
        line += f"{'meets' if median >= at_least else 'MISSES'} >= {form.format(at_least)}"
    if at_most is not None:
        line += f"{'meets' if median <= at_most else 'MISSES'} <= {form.format(at_most)}"
    print(line.rstrip(), flush=True)


def ratios(ours, theirs):
    """Round by round, so that a slow minute of the machine's touches both sides."""
    return [a / b for a, b in zip(ours, theirs, strict=True)]
