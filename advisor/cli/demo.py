"""`baccarat demo`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from advisor.cli import output
from advisor.cli.options import TableOptions, with_groups
from advisor.cli.reading import FileOptions
from advisor.cli.running import PageOptions, ShoeOptions, WorkerOptions
from advisor.cli.staking import StakingOptions

if TYPE_CHECKING:
    from advisor.game.table import Table

SAMPLES = Path(__file__).parents[1] / "data" / "samples"
_SHOES_FOR_RARITY = 3000


@with_groups
def demo(page: PageOptions) -> None:
    """Replay a sample shoe up to a positive tie, then backtest sample shoes into a report.

    For example: baccarat demo --open
    """
    from dataclasses import replace

    from advisor.cli.backtest import backtest

    path = page.path("demo", as_json=False)
    output.say("1. A shoe, priced exactly before every round", "bold")
    table = _replay(SAMPLES / "simulated-chosen-shoe.csv")
    output.say(_rarity(table), "dim")
    output.say("\n2. Three strategies on simulated shoes that were not chosen", "bold")
    backtest.__wrapped__(  # type: ignore[attr-defined]
        [str(SAMPLES / "simulated-shoes.csv")],
        strategy=["flat:bet=banker", "martingale:bet=follow", "positive-ev"],
        shoes=ShoeOptions(),
        page=replace(page, report=path),
        working=WorkerOptions(),
        money=StakingOptions(bankroll="10000"),
        terms=TableOptions(),
        reading=FileOptions(),
    )
    output.say("Next: `baccarat live`, `baccarat play`, or `baccarat backtest --help`.")


def _replay(path: Path) -> Table:
    from advisor.api.shoes import sample_of
    from advisor.game.states import States
    from advisor.odds.prices import price
    from advisor.odds.summary import headline, percent

    sample = sample_of(path, {})
    table, rounds = sample.table, sample.source.rounds(sample.table)
    states = States.before(rounds, table.decks)
    prices = [price(states.shoe(row), table) for row in range(len(rounds))]
    stop = next(row for row, each in enumerate(prices) if "tie" in each.alerts())
    rows = output.grid(
        "Round",
        "Cards just dealt (Player | Banker)",
        "Unseen",
        "Banker",
        "Player",
        "Tie 8:1",
        left=2,
    )
    for row in sorted({*range(0, stop, 15), *range(stop - 2, stop + 1)}):
        hands = rounds.hands(row - 1)
        dealt = " | ".join(" ".join(map(str, hand)) for hand in (hands.player, hands.banker))
        edges = (percent(prices[row].bets[bet].ev) for bet in ("banker", "player", "tie"))
        cells = str(row + 1), dealt if row else "the burn", str(prices[row].unseen), *edges
        rows.add_row(*cells, style="bold green" if row == stop else None)
    output.console().print(rows)
    output.say(
        f"Round {stop + 1}: {headline(table, prices[stop], prices[stop].alerts())}", "bold green"
    )
    return table


def _rarity(table: Table) -> str:
    from advisor.execution.sources import Source
    from advisor.jobs.study.plays import shoes_with_a_positive

    share = shoes_with_a_positive(table, "tie", Source(0, _SHOES_FOR_RARITY, seed=1))
    assert share and share.error
    return (
        "This simulated shoe was chosen for that moment. Only about one shoe in "
        f"{1 / share:.0f} ever offers a positive tie at 8:1 ({share:.1%} ± {share.error:.1%} of "
        f"{_SHOES_FOR_RARITY:,} dealt just now)."
    )
