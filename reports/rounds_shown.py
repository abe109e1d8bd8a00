"""One shoe of a backtest, round by round."""

from advisor.jobs.backtest.result import ShownPlay, ShownRound, ShownShoe

from .outline import Rows, Section
from .wording import amount, money, signed_money

_MODES = {
    "real": "real",
    "paper": "paper",
    "no_pick": "no bet",
    "stop_win": "out: won",
    "stop_loss": "out: lost",
    "trailing_stop": "out: fell",
    "last_step": "stopped",
    "trip_over": "trip over",
}
_EXPLAINED = {
    "paper": "A paper bet is followed but not placed.",
    "stop_win": "Out: the shoe reached its stop, and the rest is sat out.",
    "stop_loss": "Out: the shoe reached its stop, and the rest is sat out.",
    "trailing_stop": "Out: the shoe fell too far from its peak, and the rest is sat out.",
    "last_step": "Stopped: the system ran past its last step.",
    "trip_over": "The trip had ended, so nothing more was bet.",
}


def shown_sections(shown: ShownShoe, *, was_asked: bool) -> list[Section]:
    return [
        Section(
            f"{play.name}: shoe {shown.shoe}, round by round",
            table=_rows(play),
            lines=[_about(play)],
            main=was_asked,
            folded=not was_asked,
        )
        for play in shown.strategies
    ]


def _about(play: ShownPlay) -> str:
    said = [f"The balance starts at {money(play.opening_balance)}."]
    if any(shown.player_total is not None for shown in play.rounds):
        said.append("Totals give the winner's first.")
    said += dict.fromkeys(_EXPLAINED[r.mode] for r in play.rounds if r.mode in _EXPLAINED)
    if reasons := dict.fromkeys(reason for shown in play.rounds for reason in shown.adjusted):
        why = ", ".join(reason.replace("_", " ") for reason in reasons)
        said.append(f"A star marks a stake that is not as wanted: {why}.")
    return " ".join(said)


def _rows(play: ShownPlay) -> Rows:
    """A column that would be empty is left out."""
    headings = ("Round", "Result", "Pick", "Rule", "Step", "Bet", "Stake", "Won", "Balance")
    rows = [_cells(shown) for shown in play.rounds]
    kept = [at for at in range(len(headings)) if any(row[at] for row in rows)]
    return Rows([headings[at] for at in kept], [[row[at] for at in kept] for row in rows])


def _cells(shown: ShownRound) -> list[str]:
    result = shown.winner.capitalize()
    if shown.player_total is not None and shown.banker_total is not None:
        low, high = sorted((shown.player_total, shown.banker_total))
        result += f" {high}-{low}"
    pick = (bet if share == 1 else f"{share:g}×{bet}" for bet, share in shown.pick.items())
    # A stake that the pick did not name is a main bet that the table demands.
    stakes = [amount(shown.stakes[bet]) for bet in shown.pick if bet in shown.stakes]
    if shown.stakes.keys() != shown.pick.keys():
        stakes = [f"{amount(stake)} {bet}" for bet, stake in shown.stakes.items()]
    won = signed_money(shown.profit) if shown.profit else shown.result or ""
    return [
        str(shown.round),
        result,
        " + ".join(pick),
        shown.rule or "",
        shown.step or "",
        _MODES[shown.mode],
        " + ".join(stakes) + ("*" if shown.adjusted else ""),
        won,
        money(shown.balance),
    ]
