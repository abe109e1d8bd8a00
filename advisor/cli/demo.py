"""`baccarat demo`"""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from advisor import reports
from advisor.cli.output import OutputKeywords, PageKeywords, page_path, present

if TYPE_CHECKING:
    from advisor.game.table import Table

SAMPLES = Path(__file__).parents[1] / "data" / "samples"
_SHOES_FOR_RARITY = 3000


def demo(page: PageKeywords) -> None:
    """Replay a sample shoe up to a positive tie, then backtest sample shoes into a report.

    For example: baccarat demo --open
    """
    from advisor.jobs.backtest.api import run_backtest

    output, say = cast(OutputKeywords, page), reports.terminal.say
    path = page_path("demo", output)
    say("1. A shoe, priced exactly before every round", "bold")
    say("Each figure is what the bet wins (+) or loses (-) on average, out of its stake.")
    say()
    table = _replay(SAMPLES / "simulated-chosen-shoe.csv")
    say(_rarity(table), "dim")
    say()
    say("2. Three strategies, on simulated shoes that were not chosen", "bold")
    strategies = ["flat:bet=banker", "martingale:bet=player", "positive-ev"]
    present(run_backtest(SAMPLES / "simulated-shoes.csv", strategies, bankroll=2000), path, output)
    say("Next: `baccarat live`, `baccarat play`, or `baccarat backtest --help`.")


def _replay(path: Path) -> "Table":
    from advisor.game.rounds import States
    from advisor.jobs.shoes import sample_of
    from advisor.pricing.prices import exact_prices
    from advisor.pricing.summary import headline, percent

    sample = sample_of(path, {})
    table, rounds = sample.table, sample.source.rounds(sample.table)
    states = States.before(rounds, table)
    prices = [exact_prices(states.shoe(row), table) for row in range(len(rounds))]
    stop = next(row for row, price in enumerate(prices) if "tie" in price.alerts())
    rows = []
    for row in sorted({*range(0, stop, 15), *range(stop - 2, stop + 1)}):
        hands = rounds.hands(row - 1)
        dealt = " | ".join(" ".join(map(str, hand)) for hand in (hands.player, hands.banker))
        edges = (percent(prices[row].bets[bet].ev) for bet in ("banker", "player", "tie"))
        cells = str(row + 1), dealt if row else "the burn", str(prices[row].unseen), *edges
        rows.append(cells)
    headings = (
        "Round",
        "Last deal: Player | Banker",
        "Cards unseen",
        "Banker",
        "Player",
        "Tie 8:1",
    )
    last = [len(rows) - 1]
    reports.terminal.show_rows(reports.outline.Rows(headings, rows, highlighted=last))
    reports.terminal.say()
    reports.terminal.say(
        f"Round {stop + 1}: {headline(table, prices[stop], ['tie'])}", "bold green"
    )
    return table


def _rarity(table: "Table") -> str:
    from advisor.execution.sources import Source
    from advisor.jobs.study.measuring import shoes_with_a_positive

    share = shoes_with_a_positive(table, "tie", Source(0, _SHOES_FOR_RARITY, seed=1))
    assert share and share.error
    return (
        "This simulated shoe was chosen for that moment. Only about one shoe in "
        f"{1 / share:.0f} ever offers a positive tie at 8:1 ({share:.1%} ± {share.error:.1%} of "
        f"{_SHOES_FOR_RARITY:,} dealt just now)."
    )
