"""A rebate's findings as sentences and tables, for the terminal and the page alike."""

from math import ceil

from advisor.jobs.rebate.result import MAX_ROUNDS, RebateFindings
from advisor.text import counted
from reports.wording import Rows, money, share

# Standard errors between a mean and zero at which it is positive 19 times in 20.
_NINETEEN_IN_TWENTY = 1.645

TERMS = {
    "fixed_rounds": "Exactly that many rounds",
    "played_out": "At least that many, then quit at will",
    "free_to_leave": "Free to leave sooner, with no rebate",
}


def subtitle(result: RebateFindings) -> str:
    minimum = f", after at least {counted(result.min_rounds, 'round')}" if result.min_rounds else ""
    return (
        f"{result.percent:g}% of a trip's loss given back{minimum}; "
        f"{money(result.stake).removesuffix('.00')} a round on {result.bet_name}, "
        f"table {result.table}"
    )


def answer(result: RebateFindings) -> str:
    if not result.rounds:
        return "This offer does not pay: the rebate is too small to cover even one round's edge."
    if result.gain <= 0:
        return (
            f"This offer does not pay: with the minimum played out, the best play loses "
            f"{_mean_money(-result.gain)} a trip on average."
        )
    start = "Play the minimum, then quit" if result.min_rounds else "Quit"
    return (
        f"{start} on being {money(result.quit_at_loss)} down or {money(result.quit_at_win)} up. "
        f"That gains {_mean_money(result.gain)} a trip on average, rebate included."
    )


def remarks(result: RebateFindings) -> list[str]:
    found = []
    if result.gain > 0:
        trips = ceil((_NINETEEN_IN_TWENTY * result.standard_deviation / result.gain) ** 2)
        found.append(
            f"{result.chance_of_loss:.0%} of trips still lose, and it takes about "
            f"{counted(int(float(f'{trips:.2g}')), 'trip')} to be ahead 19 times in 20."
        )
    if result.stops_paying_at is None:
        found.append(f"The offer still pays at a minimum of {MAX_ROUNDS:,} rounds.")
    elif result.stops_paying_at:
        least = counted(result.stops_paying_at, "round")
        found.append(f"The offer stops paying at a minimum of {least}, if that is played out.")
    if result.min_rounds and result.gain_if_free_to_leave > max(result.gain, 0) * (1 + 1e-6):
        found.append(
            "A player who may leave sooner with a win, giving up the rebate, gains "
            f"{_mean_money(result.gain_if_free_to_leave)} a trip."
        )
    return found


def tables(result: RebateFindings) -> list[Rows]:
    found = [trip_rows(result)] if result.rounds else []
    return found + ([minimum_rows(result)] if result.stops_paying_at != 0 else [])


def trip_rows(result: RebateFindings) -> Rows:
    rows = [
        ("Chance of ending ahead", share(result.chance_of_win)),
        ("Chance of ending behind", share(result.chance_of_loss)),
        ("Mean rounds played", f"{result.rounds:,.1f}"),
        ("Mean profit of the stakes", _mean_money(result.expected_profit, "+")),
        ("Mean rebate", _mean_money(result.expected_rebate, "+")),
        ("Mean gain", _mean_money(result.gain, "+")),
        ("Standard deviation", money(result.standard_deviation)),
    ]
    return Rows(("One trip", ""), rows)


def minimum_rows(result: RebateFindings) -> Rows:
    most = {name: getattr(result.pays_up_to, key) for key, name in TERMS.items()}
    return Rows(
        ("If the house demands some rounds", "It pays up to"),
        [
            (name, f"over {MAX_ROUNDS:,} rounds" if rounds is None else counted(rounds, "round"))
            for name, rounds in most.items()
        ],
    )


def _mean_money(amount: float, sign: str = "") -> str:
    """A mean may be far less than a hundredth."""
    return f"{amount:{sign},.{2 if abs(amount) >= 1 else 4}f}"
