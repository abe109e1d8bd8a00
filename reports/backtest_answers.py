"""What a backtest says first: one table, and the answer in a few sentences."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import Literal

from advisor.jobs.backtest.result import Backtest, Ruling, StrategyFigures, Trips
from advisor.text import counted

from . import style
from .outline import SCREEN_WIDTH, Answer, Outline, Rows, lines_on_a_screen
from .verdict import cause
from .wording import NOTHING, amount, money, one_in, rough_share, signed_money, whole

_HEIGHT = 21  # of a screen, less the closing line, the prompt and the demo's title
_FEWEST_ROWS = 6
_AS_DEAR = 0.9  # a cost per 100 staked above this share of Banker's is no lower than Banker's
EXPECTED_MEANS = "Expected is what those very stakes win or lose on average. The rest is luck."
_ENDINGS = {
    "short": "could not pay",
    "stop_loss": "stop-loss",
    "win_goal": "goal",
    "last_step": "last step",
}


class Aside(str):
    """A note or remark that changes nothing the reader should do, so only the details show it."""

    __slots__ = ()


def ranking_rows(heading: str, names: Sequence[str], ranked: Sequence[StrategyFigures]) -> Rows:
    """A row for each, in money. A column with nothing to say is left out."""
    cells = list(map(_cells, ranked))
    titles = dict.fromkeys(title for row in cells for title in row)
    columns = [[title, *(row.get(title, "") for row in cells)] for title in titles]
    columns = [[cell or NOTHING for cell in column] for column in columns if any(column[1:])]
    gap = 3 if len(columns) < 5 else 2  # as the terminal sets them
    taken = sum(max(map(len, "\n".join(column).splitlines())) + gap for column in columns)
    headings, *rows = zip(
        [heading, *style.shortened(names, SCREEN_WIDTH - taken)], *columns, strict=True
    )
    return Rows(headings, rows, highlighted=[at for at, row in enumerate(ranked) if row.has_edge])


def _cells(found: StrategyFigures) -> dict[str, str]:
    trips, rate, verdict = found.trips, found.expected_return_on_staked, found.judgement
    each, rebate = "a trip" if trips else "profit", found.loss_rebate / verdict.trips
    expected = per_100 = None
    # A record that fair shoes do not give cannot show that any stake was expected to win.
    if rate is not None and not (verdict.is_doubtful and rate > 0):
        expected, per_100 = found.expected_profit / verdict.trips, 100 * rate
    cells = {
        f"Expected\n{each}": signed_money(expected),
        "Per 100\nstaked": signed_money(per_100),
        f"Rebate\n{each if trips else 'paid'}": money(rebate) if rebate else "",
        f"Real\n{each}": signed_money(found.profit / verdict.trips),
    }
    if trips is None:
        ending = "bust" if found.ruined else _ENDINGS.get(found.stopped_because or "")
        return cells | {
            "Total\nstaked": whole(found.wagered),
            "Stopped early": f"{ending}, {found.rounds_played:,} rounds" if ending else "",
        }
    goal, needed = trips.stopped["win_goal"], trips.bankroll_needed
    return cells | {
        "Reached\ngoal": rough_share(goal)
        if goal or trips.mean_profit_without_goal is not None
        else "",
        "Went\nbust": rough_share(trips.risk_of_ruin),
        "Bankroll\nneeded": whole(needed) if needed else "",
    }


def conclusion(
    ranked: Sequence[StrategyFigures],
    chance_of_such_a_best: float | None,
    *,
    flat: StrategyFigures | None,  # flat Banker, if it is one of them
    banker_ev: float | None,
    unit: float,
) -> str:
    played = [found for found in ranked if found.bets]
    if not played:
        return "No bet was made."
    if any(found.judgement.is_doubtful or found.beyond_luck for found in played):
        return "Fair play on fair shoes does not give these results, so check them first."
    best = next((found for found in played if found.has_edge), played[0])
    said = [_who_is_best(best, played)]
    if banker_ev is not None and best is not flat:
        rounds = max(found.rounds_played for found in played)
        worth, rate = banker_ev * unit * rounds, banker_ev
        terms = f", at {amount(unit)} for {counted(round(rounds / best.judgement.trips), 'round')},"
        if flat and flat.expected_return_on_staked:
            worth, rate, terms = flat.expected_profit, flat.expected_return_on_staked, ""
        said.append(
            f"Flat Banker{terms} {'wins' if worth > 0 else 'costs'} {_a_trip(worth, best)} "
            f"({abs(100 * rate):.2f} per 100)."
        )
        is_as_dear = (best.expected_return_on_staked or 0) < _AS_DEAR * rate
        if worth < best.expected_profit < 0 and is_as_dear and not best.has_edge:
            why = "stopped early" if best.stopped_because == "short" else "stakes less"
            said.append(f"{best.name} costs less only because it {why}.")
    luckiest = max(played, key=lambda found: found.profit)
    if chance_of_such_a_best is not None and luckiest.profit > 0 and not luckiest.has_edge:
        often = one_in(chance_of_such_a_best, "time")
        if chance_of_such_a_best >= 0.55:
            often = f"{min(round(10 * chance_of_such_a_best), 9)} times in 10"
        said.append(f"{luckiest.name} won most here; chance alone gives such a best {often}.")
    return " ".join(said)


def _who_is_best(best: StrategyFigures, played: Sequence[StrategyFigures]) -> str:
    rates = sorted(-100 * (found.expected_return_on_staked or 0) for found in played)
    all_lose = rates[0] > 0 and all(found.judgement.ruling is Ruling.NO_EDGE for found in played)
    lost = f"{' to '.join(dict.fromkeys(map(money, (rates[0], rates[-1]))))} of every 100 staked"
    lost += " before the rebate" if any(found.loss_rebate for found in played) else ""
    if len(played) == 1:
        lost += " on these cards" if best.small_sample else ""
        if best.has_edge:
            return f"{best.name} wins in the long run."
        return f"{best.name} {f'has no edge: it loses {lost}' if all_lose else 'shows no edge'}."
    if best.has_edge:
        others = sum(found.has_edge for found in played) - 1
        rest = f"An edge also shows in {others} more" if others else "No other shows an edge"
        return f"{best.name} is best{cause(best.judgement)}. {rest}."
    if not all_lose:
        return f"None shows an edge. {best.name} comes first{cause(best.judgement)}."
    least = _a_trip(best.expected_profit, best)
    return f"None has an edge: each loses {lost}. {best.name} costs least: {least}."


def _a_trip(total: float, found: StrategyFigures) -> str:
    return f"{money(abs(total) / found.judgement.trips)}{' a trip' if found.trips else ''}"


def of_one(result: Backtest) -> Iterator[Answer]:
    """The most important come first, since a full screen drops the last."""
    (found,) = result.strategies
    yield Answer(" ".join([found.verdict, *_main_remarks(found)]), found.name, tone=_tone([found]))
    if found.as_trips:
        yield Answer(_as_trips(found.as_trips))
    elif _left_shoes(result, found):
        yield Answer("To use all the shoes, add --trip-shoes 1: a fresh bankroll for each.")
    trips = found.trips or found.as_trips
    yield from _about_goal(result, "It", trips)
    yield from _about_bankroll({found.name: trips} if trips else {})
    if found.bets and not (found.judgement.is_doubtful or found.beyond_luck):
        yield Answer(result.comparison.conclusion)


def of_several(result: Backtest) -> Iterator[Answer]:
    """In order of importance, as in `of_one`."""
    everyone = result.strategies
    yield Answer(result.comparison.conclusion, tone=_tone(everyone))
    for found in everyone:
        if found.beyond_luck:
            yield Answer(found.verdict, found.name, tone="alarm")
    trips = {found.name: found.trips for found in everyone if found.trips}
    likeliest = max(trips, key=lambda name: trips[name].stopped["win_goal"], default="")
    yield from _about_goal(result, f"Most often at the goal: {likeliest}. It", trips.get(likeliest))
    yield from _about_bankroll(trips)
    if any(_left_shoes(result, found) for found in everyone):
        yield Answer("Not all played every shoe. To compare them evenly: backtest --trip-shoes 1.")
    for found in everyone:
        if said := [*([] if found.bets else [found.verdict]), *_main_remarks(found)]:
            yield Answer(" ".join(said), found.name)


def _left_shoes(result: Backtest, found: StrategyFigures) -> bool:
    return bool(result.trip_shoes is None and found.bets and found.shoes_played < result.shoes)


def _main_remarks(found: StrategyFigures) -> list[str]:
    return [remark for remark in found.remarks if not isinstance(remark, Aside)]


def _tone(everyone: Sequence[StrategyFigures]) -> Literal["good", "plain"]:
    return "good" if any(found.has_edge for found in everyone) else "plain"


def _as_trips(trips: Trips) -> str:
    expected = trips.mean_expected_profit
    return (
        f"As {trips.count:,} trips of one shoe (--trip-shoes 1), it is expected to "
        f"{'win' if expected > 0 else 'lose'} {money(abs(expected))} a trip: "
        f"{rough_share(trips.ahead)} end ahead, and {rough_share(trips.risk_of_ruin)} go bust."
    )


def _about_goal(result: Backtest, subject: str, trips: Trips | None) -> Iterator[Answer]:
    if not (result.win_goal and result.goal_ceiling):
        return
    said = ""
    if trips:
        often = rough_share(trips.stopped["win_goal"])
        lost = -(trips.mean_profit_without_goal or 0)
        said = f"{subject} leaves {amount(result.win_goal)} up on {often} of trips"
        said += f", and loses about {whole(lost)} when it does not. " if lost >= 1 else ". "
    steps = 100 if result.goal_ceiling <= 0.99 else 10_000
    if (most := ceil(result.goal_ceiling * steps - 1e-9) / steps) < 1:
        start, end = amount(result.bankroll), amount(result.bankroll + result.win_goal)
        said += f"Without an edge, no system turns {start} into {end} "
        said += f"more than {rough_share(most)} of the time."
    yield from [Answer(said.strip())] if said else []


def _about_bankroll(everyone: Mapping[str, Trips]) -> Iterator[Answer]:
    needs = {name: own.bankroll_needed for name, own in everyone.items() if own.bankroll_needed}
    if not needs:
        return
    ranked = sorted(needs, key=needs.__getitem__)
    bankroll = " to ".join(
        whole(needs[name]) + (f" ({name})" if len(everyone) > 1 else "")
        for name in dict.fromkeys((ranked[0], ranked[-1]))
    )
    risk = everyone[ranked[0]].risk
    said = f"You need a bankroll of {bankroll} so that at most {risk * 100:g}% of trips run short."
    if any(None in (needed.interval or ()) for needed in needs.values()):
        said += " The trips are so few that much more may be needed."
    yield Answer(said)


def ranking_on_one_screen(outline: Outline, *, keep_rows: bool) -> Outline:
    """Drop the last answers, and then the last rows of the first table, until the rest fits."""
    first, *others = outline.sections
    assert first.table is not None
    rows, answers = first.table.rows, list(outline.answers)
    notes = [note for note in outline.notes if not isinstance(note, Aside)]
    asides = [note for note in outline.notes if isinstance(note, Aside)]

    def room_for_rows() -> int:
        texts = [outline.heading, *map(str, answers), *notes]
        # The table has three lines of headings, and a blank line above and below.
        return _HEIGHT - 5 - sum(map(lines_on_a_screen, texts))

    while len(answers) > 1 and room_for_rows() < min(len(rows), _FEWEST_ROWS):
        answers.pop()
    if len(rows) > max(room_for_rows(), 3) and not keep_rows:
        shown = max(room_for_rows() - 1, 2)
        table = first.table._replace(rows=rows[:shown])
        first = replace(first, table=table, lines=[f"And {len(rows) - shown:,} more."])
    return replace(
        outline, answers=answers, notes=notes, detail_notes=asides, sections=[first, *others]
    )
