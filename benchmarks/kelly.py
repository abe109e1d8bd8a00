"""Kelly's stakes against the best of all stakes: `python -m benchmarks.kelly [GAMES]`."""

import sys

from tests.pricing.every_stake import random_game

games = int(sys.argv[1]) if len(sys.argv) > 1 else 1500
shortfalls = {}
for seed in range(games):
    found, best = random_game(seed).growths()
    if best > 1e-12:
        shortfalls[seed] = 1 - found / best
short = [seed for seed, shortfall in shortfalls.items() if shortfall > 0.001]
print(f"{len(shortfalls)} of {games} games are worth a bet.")
print(f"Worst shortfall in growth: {max(shortfalls.values()):.3%}. Seeds over 0.1%: {short}")
