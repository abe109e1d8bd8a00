"""The outline and sentences of the advice on a loss rebate."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import TYPE_CHECKING

from advisor.game.table import Table
from advisor.jobs.rebate.options import MAX_ROUNDS
from advisor.jobs.rebate.result import RebateResult
from advisor.jobs.rebate.stopping import RoundWager
from advisor.text import counted, listed

from . import style
from .outline import Answer, Chart, Outline, Rows, Section
from .wording import amount, money, rough_share, share

if TYPE_CHECKING:
    import plotly.graph_objects as go

# Standard errors between a mean and zero at which it is positive 19 times in 20.
_NINETEEN_IN_TWENTY = 1.645
_TERMS = {
    "fixed_rounds": "Exactly that many rounds",
    "played_out": "At least that many, then quit at will",
    "free_to_leave": "Free to leave sooner, with no rebate",
}


def outline(result: RebateResult) -> Outline:
    sections = []
    if result.rounds:
        about = (
            "The stakes lose to the house edge, as ever. Any gain is the rebate: a win is kept "
            "whole, while part of a loss comes back."
        )
        sections += [
            Section("What a trip makes", about, _trip_rows(result), main=True),
            Section("How trips vary", lines=[_spread(result)]),
        ]
    by_bet = [(bet.name, money(bet.stake), _mean_money(bet.gain, "+")) for bet in result.by_bet]
    about = "Each at the same stake, or the nearest within its limits, with its own quit points."
    sections.append(Section("Every bet", about, Rows(("Bet", "Stake", "Gain a trip"), by_bet)))
    if result.stops_paying_at != 0:
        sections += [
            Section(
                "When to quit",
                "Playing on is worth most when level, and nothing at the quit points, where the "
                "house edge catches up with the rebate.",
                charts=[Chart("", partial(_playing_on, result))],
            ),
            Section(
                "A minimum number of rounds",
                "The house edge grows with the rounds, and the rebate only with their square "
                "root, so a long enough minimum ends any offer.",
                _minimum_rows(result),
                charts=[Chart("", partial(_by_minimum, result))],
                lines=[_stops_paying(result.stops_paying_at)],
            ),
        ]
    sections.append(Section("What this assumes", lines=result.assumptions))
    if result.backtest_command:
        sections.append(Section("To play it on dealt shoes", command=result.backtest_command))
    lead = Answer(
        _answer(result), remarks=_remarks(result), tone="good" if result.gain > 0 else "plain"
    )
    return Outline("Loss rebate", _subtitle(result), [lead], result.notes, sections)


def _playing_on(result: RebateResult) -> go.Figure:
    chart = style.figure("Profit so far", "Worth of playing on", y_format=",.4~f")
    profits = [point.profit for point in result.by_profit]
    worth = [point.worth_of_playing_on for point in result.by_profit]
    style.line(chart, profits, worth, "Worth of playing on", style.ACCENT)
    style.level(chart, "Quit", x=-result.quit_at_loss)
    style.level(chart, "Quit", x=result.quit_at_win)
    margin = (result.quit_at_loss + result.quit_at_win) / 8
    reach = [-result.quit_at_loss - margin, result.quit_at_win + margin]
    return chart.update_xaxes(range=reach, tickformat=",.2~f").update_traces(showlegend=False)


def _by_minimum(result: RebateResult) -> go.Figure:
    chart = style.figure("Rounds demanded", "Gain a trip", y_format=",.4~f", legend=True)
    rounds = [point.min_rounds for point in result.by_minimum]
    for (key, name), colour in zip(_TERMS.items(), style.STRATEGIES, strict=False):
        style.line(
            chart, rounds, [getattr(point, key) for point in result.by_minimum], name, colour
        )
    if result.min_rounds:
        style.level(chart, "This offer", x=result.min_rounds)
    return chart.update_xaxes(tickformat=",")


def _subtitle(result: RebateResult) -> str:
    minimum = f", after at least {counted(result.min_rounds, 'round')}" if result.min_rounds else ""
    return (
        f"{result.percent:g}% of a trip's loss given back{minimum}; "
        f"{amount(result.stake)} a round on {result.bet_name}, table {result.table}"
    )


def _answer(result: RebateResult) -> str:
    fails = f"A flat {amount(result.stake)} on {result.bet_name} does not pay"
    if not result.rounds:
        return f"{fails}: the rebate is too small to cover even one round's edge."
    if result.gain <= 0:
        return f"{fails}: with the minimum played out, it loses {_mean_money(-result.gain)} a trip."
    start = "Play the minimum, then quit" if result.min_rounds else "Quit"
    return (
        f"{start} on being {money(result.quit_at_loss)} down or {money(result.quit_at_win)} up. "
        f"That gains {_mean_money(result.gain)} a trip on average, rebate included, though "
        f"{rough_share(result.chance_of_loss)} of trips lose."
    )


def _remarks(result: RebateResult) -> list[str]:
    found = [_best_bet(result)]
    if result.min_rounds and result.gain_if_free_to_leave > max(result.gain, 0) * (1 + 1e-6):
        found.append(
            f"If you may leave sooner with a win, giving up the rebate, {result.bet_name} gains "
            f"{_mean_money(result.gain_if_free_to_leave)} a trip."
        )
    if result.min_rounds:
        found.append(
            "Only flat stakes were searched: small stakes until the minimum, then large ones, "
            "can also pay."
        )
    return found


def _best_bet(result: RebateResult) -> str:
    best, left_out = result.best_bet, result.bets_left_out
    scope = "At about this stake"
    if left_out:
        scope += f", and leaving out {listed(left_out, most=3)} (--bet says why)"
    if best.gain <= 0:
        return f"{scope}, no other bet of the table pays either."
    if best.bet == result.bet:
        return f"{scope}, {best.name} is the table's best bet."
    return (
        f"{scope}, the table's best bet is {best.name} (--bet {best.bet}): "
        f"{amount(best.stake)} a round gains {_mean_money(best.gain)} a trip."
    )


def _spread(result: RebateResult) -> str:
    ends = (
        f"{share(result.chance_of_win)} of trips end ahead and {share(result.chance_of_loss)} "
        f"behind. The usual swing (standard deviation) is {money(result.standard_deviation)}."
    )
    if result.gain <= 0:
        return ends
    trips = ceil((_NINETEEN_IN_TWENTY * result.standard_deviation / result.gain) ** 2)
    rounded = counted(int(float(f"{trips:.2g}")), "trip")
    return f"{ends} It takes about {rounded} to be ahead 19 times in 20."


def _stops_paying(rounds: int | None) -> str:
    if rounds is None:
        return f"This play still pays at a minimum of {MAX_ROUNDS:,} rounds."
    return f"This play stops paying at a minimum of {counted(rounds, 'round')}, if played out."


def _trip_rows(result: RebateResult) -> Rows:
    means = result.expected_profit, result.expected_rebate, result.gain
    row = *(_mean_money(mean, "+") for mean in means), f"{result.rounds:,.1f}"
    return Rows(("", "From bets", "From rebate", "Gain", "Rounds"), [("An average trip", *row)])


def _minimum_rows(result: RebateResult) -> Rows:
    most = {name: getattr(result.pays_up_to, key) for key, name in _TERMS.items()}
    return Rows(
        ("If the house demands some rounds", "It pays up to"),
        [
            (name, f"over {MAX_ROUNDS:,} rounds" if rounds is None else counted(rounds, "round"))
            for name, rounds in most.items()
        ],
    )


def _mean_money(mean: float, sign: str = "") -> str:
    """Format a mean amount, which may be far less than a hundredth."""
    return f"{mean:{sign},.{2 if abs(mean) >= 1 else 4}f}"


def notes(table: Table, wager: RoundWager, is_on_grid: bool) -> Iterator[str]:
    bet, *mains = (table.bets[bet_id] for bet_id in wager.stakes)
    for main in mains:
        yield (
            "The table demands a main bet, so each round also has "
            f"{amount(wager.stakes[main.id] / 100)} on {main.name}, the cheapest. Every figure is "
            "for the two bets together."
        )
    if bet.closes_after_round:
        yield (
            f"{bet.name} closes after round {bet.closes_after_round} of a shoe. Sit out the rest; "
            "only rounds with a bet are counted."
        )
    if not wager.is_exact:
        yield "The figures are approximate: the two bets are taken as independent."
    if not is_on_grid:
        yield (
            "These stakes reach too many different profits to list, so the figures come from a "
            "coarser grid. The gain is good to about 0.1% of the expected rebate."
        )
