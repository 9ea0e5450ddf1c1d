"""Reads nothing, and prints 25 moves for a 26x26 board in advance."""

import time

print("ready")
for column in range(ord("a"), ord("z")):
    print(f"{chr(column)}26-{chr(column + 1)}26", flush=True)
time.sleep(120)
