"""Logs of simulated play, worked out a round at a time without the product's help."""

import csv
from fractions import Fraction

import advisor

RANKS = "A23456789TJQK"
DRAGON_TAGS = dict(zip(RANKS, (0, 0, 0, -1, -1, -1, -1, 2, 2, 0, 0, 0, 0), strict=True))


def dealt(shoes, seed, **table):
    """A dict a round: shoe, round, player, banker, winner and burn; and `seen`, the ranks out."""
    rounds = advisor.simulate_shoes(shoes, seed=seed, **table).rounds.to_dicts()
    for row in rounds:
        if row["round"] == 1:
            seen = [row["burn"][0]] if row["burn"] else []
        row["seen"] = seen
        seen = seen + [card[0] for card in f"{row['player']} {row['banker']}".split()]
    return rounds


def running_count(row, tags=DRAGON_TAGS):
    return sum(tags[rank] for rank in row["seen"])


def true_count(row, tags=DRAGON_TAGS):
    return Fraction(running_count(row, tags) * 52, 416 - len(row["seen"]))


def write(path, rounds, stakes, cards=True):
    """`stakes(round)` gives the further cells of its line, or a list of those for several lines."""
    kept = ("shoe", "round", "winner", *(("player", "banker", "burn") if cards else ()))
    rows = []
    for record in rounds:
        cells = stakes(record) or {}
        lines = cells if isinstance(cells, list) else [cells]
        rows += [{name: record[name] for name in kept} | line for line in lines]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path
