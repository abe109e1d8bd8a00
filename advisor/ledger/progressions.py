"""How much to bet: in units or, for the kinds in GIVE_MONEY, in hundredths of money.

A progression receives an event (START, WON or LOST) and returns the next stake. It never receives a
push. Its state is in `memory`, and its settings in `numbers`. These functions use only numbers and
arrays, so that backtests can compile them.
"""

from advisor.arrays import Integers
from advisor.game.stakes import LOST, WON

START = 0  # equal to PUSHED, which a progression never receives
FLAT, MARTINGALE, STEPS, FIBONACCI, DALEMBERT, LABOUCHERE, OSCAR, HOLLANDISH, HELD = range(9)
# Their stakes can be fractions of a unit. For each of them, `numbers[0]` is the unit.
GIVE_MONEY = MARTINGALE, STEPS, DALEMBERT, HELD

# In place of a step's stake: no more bets, the last stake with its winnings, or a bet on paper.
STOP, RIDE, ON_PAPER = 0, -1, -2
# The places of a step's numbers. SIDE holds an index into `KernelInputs.sides`, or AS_PICKED.
STAKE, AFTER_WIN, AFTER_LOSS, SIDE, STEP_WIDTH = range(5)
AS_PICKED = -1

FACTOR_PARTS = 10**4  # a Martingale's factor is given in these

# Beyond any table's maximum. Holding stakes here keeps a long losing run from overflowing.
MOST_UNITS = 10**12


def martingale(event: int, stake: int, memory: Integers, numbers: Integers) -> int:
    unit, factor, added, give_up_after = numbers[0], numbers[1], numbers[2], numbers[3]
    losses = memory[0] + 1 if event == LOST else 0
    memory[0] = 0 if losses == give_up_after else losses
    if memory[0] == 0:
        return int(unit)
    if stake == MOST_UNITS:
        return stake
    # Each stake is worked out from the first, so that rounding down to a hundredth never adds up.
    growth = (factor / FACTOR_PARTS) ** float(losses)
    return int(unit * (growth + added * (growth - 1)) + 1e-4)


def of_step(numbers: Integers, step: int, place: int) -> int:
    """One of a step's numbers. The table of steps follows the unit."""
    return int(numbers[1 + STEP_WIDTH * step + place])


def steps(event: int, memory: Integers, numbers: Integers) -> int:
    """The table's stakes are in hundredths of a unit."""
    move = AFTER_WIN if event == WON else AFTER_LOSS
    memory[0] = 0 if event == START else of_step(numbers, memory[0], move)
    stake = of_step(numbers, memory[0], STAKE)
    return in_money(stake, numbers[0]) if stake > 0 else stake


def in_money(hundredths_of_a_unit: int, unit: int) -> int:
    """Rounded down, but not to nothing. The first limit keeps the product inside 64 bits."""
    return int(max(min(hundredths_of_a_unit, 100 * MOST_UNITS // unit + 1) * unit // 100, 1))


def fibonacci(event: int, memory: Integers, first_two: Integers) -> int:
    memory[0] = 0 if event == START else max(0, memory[0] + (1 if event == LOST else -2))
    stake, following = int(first_two[0]), int(first_two[1])
    for _ in range(min(memory[0], 60)):
        stake, following = following, stake + following
    return stake


def dalembert(event: int, memory: Integers, numbers: Integers) -> int:
    """The two steps, and the stake in `memory`, are in hundredths of a unit."""
    unit, up, down = numbers[0], numbers[1], numbers[2]
    memory[0] = 100 if event == START else max(100, memory[0] + (up if event == LOST else -down))
    return in_money(memory[0], unit)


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
        stake = dalembert(event, memory, numbers)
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
