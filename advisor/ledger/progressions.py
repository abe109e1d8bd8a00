"""How much to bet, in units.

A progression receives an event (START, WON or LOST) and returns the next stake. It never receives a
push. Its state is in `memory`, and its settings in `numbers`. These functions use only integers and
arrays, so that backtests can compile them.
"""

from advisor.arrays import Integers
from advisor.game.stakes import LOST, WON

START = 0  # equal to PUSHED, which a progression never receives
FLAT, MARTINGALE, STEPS, FIBONACCI, DALEMBERT, LABOUCHERE, OSCAR, HOLLANDISH, HELD = range(9)

# In place of a step's stake: no more bets, or the last stake together with its winnings.
STOP, RIDE = 0, -1

# Beyond any table's maximum. Holding stakes here keeps a long losing run from overflowing.
MOST_UNITS = 10**12


def martingale(event: int, stake: int, memory: Integers, numbers: Integers) -> int:
    added, give_up_after = numbers[0], numbers[1]
    losses = memory[0] + 1 if event == LOST else 0
    memory[0] = 0 if losses == give_up_after else losses
    return 2 * stake + added if memory[0] else 1


def steps(event: int, memory: Integers, table: Integers) -> int:
    """`table` holds three numbers a step: its stake, the step after a win, and after a loss."""
    memory[0] = 0 if event == START else table[3 * memory[0] + (1 if event == WON else 2)]
    return int(table[3 * memory[0]])


def fibonacci(event: int, memory: Integers, first_two: Integers) -> int:
    memory[0] = 0 if event == START else max(0, memory[0] + (1 if event == LOST else -2))
    stake, following = int(first_two[0]), int(first_two[1])
    for _ in range(min(memory[0], 60)):
        stake, following = following, stake + following
    return stake


def dalembert(event: int, stake: int) -> int:
    return 1 if event == START else max(1, stake + (1 if event == LOST else -1))


def labouchere(event: int, stake: int, memory: Integers, numbers: Integers) -> int:
    """`numbers` holds the event that strikes numbers off, and then the starting list.

    The list stands in `memory`, from place `memory[0]` to place `memory[1]`.
    """
    if event == numbers[0]:
        memory[0] += 1
        memory[1] -= 1
    elif event != START:
        memory[1] += 1
        memory[memory[1]] = stake
    if event == START or memory[0] > memory[1]:
        memory[0], memory[1] = 2, len(numbers)
        for place in range(1, len(numbers)):
            memory[1 + place] = numbers[place]
    first, last = memory[0], memory[1]
    return int(memory[first] if first == last else memory[first] + memory[last])


def oscar(event: int, stake: int, memory: Integers) -> int:
    series = memory[0] + event * stake
    if event == START or series >= 1:
        memory[0] = 0
        return 1
    memory[0] = series
    return min(stake + 1, int(1 - series)) if event == WON else stake


def hollandish(event: int, stake: int, memory: Integers) -> int:
    """`memory` holds the bets made in this block of three, and how many of them won."""
    bets, wins = memory[0] + 1, memory[1] + (1 if event == WON else 0)
    if event != START and bets < 3:
        memory[0], memory[1] = bets, wins
        return stake
    memory[0], memory[1] = 0, 0
    return 1 if event == START or wins >= 2 else stake + 2


def next_stake(kind: int, event: int, stake: int, memory: Integers, numbers: Integers) -> int:
    """The kind HELD keeps the stake as it is, for a caller that sets it before each round."""
    if kind == FLAT:
        stake = 1
    elif kind == MARTINGALE:
        stake = martingale(event, stake, memory, numbers)
    elif kind == STEPS:
        stake = steps(event, memory, numbers)
    elif kind == FIBONACCI:
        stake = fibonacci(event, memory, numbers)
    elif kind == DALEMBERT:
        stake = dalembert(event, stake)
    elif kind == LABOUCHERE:
        stake = labouchere(event, stake, memory, numbers)
    elif kind == OSCAR:
        stake = oscar(event, stake, memory)
    elif kind == HOLLANDISH:
        stake = hollandish(event, stake, memory)
    return min(stake, MOST_UNITS)


def room_needed(kind: int, memory: Integers, numbers: Integers, rounds: int) -> int:
    """How long `memory` must be to last this many more rounds."""
    return max(int(memory[1]), len(numbers) + 1) + rounds + 1 if kind == LABOUCHERE else 2
