"""A study from start to finish: what to measure, and the findings as JSON."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from advisor.errors import UsageError
from advisor.execution.sources import SHOES_A_BATCH, Source
from advisor.execution.statistics import Moments, desirability
from advisor.execution.workers import Workers
from advisor.game.bets import Bet
from advisor.game.money import format_amount
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.odds.blocks import STATES_WORTH_COMPILING
from advisor.odds.prices import price
from advisor.results.base import Estimate
from advisor.study import tags as tagging
from advisor.study.cut_card import cut_curve, not_worth_from, with_errors
from advisor.study.measure import TIE_PAYOUTS, Measured, Subject, measure
from strategies.counts import Count

Findings = dict[str, Any]

_FEWEST_ROUNDS_TO_CHART = 30
_TENS_DIFFER = (
    "This bet tells T, J, Q and K apart, and tags do not: a count by rank would come closer to "
    "perfect play, so judge the risk by that."
)


@dataclass(frozen=True)
class Question:
    """What the user asked. Stakes are in hundredths."""

    table: Table
    bet: str | None = None
    tags: tuple[float, ...] | None = None
    trigger: float | None = None
    level: int = 2
    stake: int | None = None
    main_stake: int | None = None
    worth: float = 0.1


def study(
    question: Question, source: Source, workers: Workers, progress: Callable[[int], None]
) -> Findings:
    """Ctrl-C gives the findings so far, marked `interrupted`."""
    table = question.table
    subject = (
        Subject(table, tuple(table.bets)) if question.bet is None else _subject(question, source)
    )
    states = len(source) * source.rounds_a_shoe(table) * len(subject.bets)
    subject = replace(subject, compiled=states >= STATES_WORTH_COMPILING)
    # A ranking is slow for each shoe, so its tasks are smaller and Ctrl-C loses less.
    pieces = source.tasks() if question.bet else source.pieces(2 * SHOES_A_BATCH)
    measured: Measured | None = None
    try:
        for part in workers.map(measure, ((subject, piece) for piece in pieces)):
            measured = measured + part if measured else part
            progress(part.moments[subject.bets[0]].units)
    except KeyboardInterrupt:
        if measured is None:
            raise
    assert measured is not None
    moments = measured.moments[subject.bets[0]]
    found = {
        "table": table.name,
        "decks": table.decks,
        "cut_card": table.cut_card,
        "shoes": moments.units,
        "seed": source.seed,
        "interrupted": moments.units < len(source),
        "rounds_per_shoe": moments["rounds"] / moments.units,
    }
    if question.bet:
        return found | _one_bet(question, subject, measured)
    ranking = [
        {**_described(table, table.bets[bet]), "perfect": _play(each, "perfect")}
        for bet, each in measured.moments.items()
    ]
    return found | {"ranking": sorted(ranking, key=lambda each: -each["perfect"]["units_per_shoe"])}


def _subject(question: Question, source: Source) -> Subject:
    assert question.bet is not None and source.seed is not None
    table, tags, trigger = question.table, question.tags, question.trigger
    bet = table.bet(question.bet)
    stake, main_stake = _stakes(question, bet)
    if tags is None and trigger is not None:
        raise UsageError("--trigger goes with --tags. Give both, or neither to derive a count.")
    count: Count | None
    if tags is not None and trigger is not None:
        count = Count(tags, trigger)
    else:
        effects = tagging.effects_of_removal(table, bet)
        candidates = [tags] if tags else tagging.candidate_tags(effects, question.level)
        shoes = min(max(len(source), 1000), tagging.TRAINING_SHOES)
        count = tagging.best_count(table, bet, candidates, source.seed, shoes)
    return Subject(table, (bet.id,), in_depth=True, count=count, stake=stake, main_stake=main_stake)


def _stakes(question: Question, bet: Bet) -> tuple[int, int]:
    """The largest stake that the caps allow, and the smallest main bet that must go with it."""
    table, share = question.table, bet.max_share_of_main
    mains = [each for each in table.bets.values() if each.is_main]
    if question.main_stake and (bet.is_main or not mains):
        raise UsageError("--main-stake goes with a side bet, at a table that has a main bet.")
    least = min(each.minimum for each in mains) if bet.needs_main_bet else 0
    cap = min(bet.maximum, table.maximum - max(least, question.main_stake or 0))
    if share:
        most_main = question.main_stake or max(each.maximum for each in mains)
        cap = min(cap, int(most_main * share), int(table.maximum * share / (1 + share)))
    stake = cap if question.stake is None else question.stake
    if not bet.minimum <= stake <= cap:
        limits = f"at least {format_amount(bet.minimum)} and at most {format_amount(max(cap, 0))}"
        raise UsageError(f"{bet.name} takes {limits} here. Check --stake and --main-stake.")
    demanded = max(least, ceil(stake / share)) if share else least
    if question.main_stake is not None and question.main_stake < demanded:
        raise UsageError(f"--main-stake: this table demands at least {format_amount(demanded)}.")
    return stake, demanded if question.main_stake is None else question.main_stake


def _described(table: Table, bet: Bet) -> Findings:
    ev = price(Shoe(table.decks), table).bets[bet.id].ev
    return {"bet": bet.id, "name": bet.name, "pays": bet.payout_text, "full_shoe_ev": ev}


def _play(moments: Moments, name: str, **more: Estimate | None) -> Findings:
    bets, ev, squares = f"{name}_bets", f"{name}_ev", f"{name}_squares"
    per_shoe = moments.ratio(ev, "shoes")
    assert per_shoe is not None
    return {"standard_error": per_shoe.error} | with_errors(
        frequency=moments.ratio(bets, "rounds"),
        average_ev=moments.ratio(ev, bets),
        units_per_shoe=per_shoe,
        units_per_100_rounds=moments.ratio(ev, "rounds", 100),
        desirability_index=moments.estimate(lambda s: desirability(s[ev], s[squares], s["rounds"])),
        shoes_with_a_bet=moments.ratio(f"{name}_shoes", "shoes"),
        **more,
    )


def _one_bet(question: Question, subject: Subject, measured: Measured) -> Findings:
    table, count = subject.table, subject.count
    bet, moments = table.bets[subject.bets[0]], measured.moments[subject.bets[0]]
    effects = tagging.effects_of_removal(table, bet)
    notes = (
        _count_note(question, count, effects),
        _TENS_DIFFER * tagging.tells_tens_apart(table, bet),
    )
    found = _described(table, bet) | {
        "effects_of_removal": dict(zip(tagging.TAG_RANKS, effects, strict=True)),
        "perfect": _play(moments, "perfect"),
        "count": None,
        "count_note": " ".join(filter(None, notes)) or None,
        "net": _net(subject, moments),
        "cut_card_curve": cut_curve(table, measured, moments.units),
        "worth": question.worth,
        **not_worth_from(table, measured, moments.units, question.worth),
        "six_seven": _six_seven(moments) if "rule_bets" in moments.names else None,
    }
    if count:
        found["count"] = {
            "tags": [int(tag) if tag == int(tag) else tag for tag in count.tags],
            "trigger": count.trigger,
            "derived": question.tags is None,
            "correlation": tagging.correlation(count.tags, effects),
            **_play(moments, "count", share_of_perfect=moments.ratio("count_ev", "perfect_ev")),
            "ev_by_true_count": _by_count(measured.series["by_count"], subject.count_step),
        }
    return found


def _count_note(question: Question, count: Count | None, effects: Sequence[float]) -> str | None:
    if len(set(effects)) == 1:
        return (
            "No linear count serves: removing any one card has the same effect. The edge comes "
            "from cards bunching by rank or suit, which takes a separate count of each."
        )
    if count is None:
        tried = "these tags" if question.tags else f"tags up to ±{question.level}"
        return f"No linear count serves: with {tried}, no trigger earned anything."
    if question.trigger is None:
        chosen = "trigger was" if question.tags else "tags and trigger were"
        return f"The {chosen} chosen on other shoes than those scored here."
    return None


def _net(subject: Subject, moments: Moments) -> Findings:
    """Money a shoe at the capped stake, after any compulsory main bet."""
    money, with_main = subject.stake / 100, subject.main_stake > 0
    found: Findings = {"stake": money, "main_stake": subject.main_stake / 100, "count": None}
    for play in ["perfect"] + ["count"] * bool(subject.count):
        net, every = (f"{play}_{kind if with_main else 'ev'}" for kind in ("net", "every_round"))
        found[play] = with_errors(
            profit_per_shoe=moments.ratio(net, "shoes", money),
            with_main_bet_every_round=moments.ratio(every, "shoes", money),
        )
    return found


def _by_count(sums: Any, step: float) -> list[Findings]:
    total = sums[0].sum()
    return [
        {
            "true_count": float(counts / rounds * step),
            "frequency": float(rounds / total),
            "average_ev": float(ev / rounds),
            "spread": float(max(squares / rounds - (ev / rounds) ** 2, 0) ** 0.5),
        }
        for rounds, counts, ev, squares in sums.T
        if rounds >= max(_FEWEST_ROUNDS_TO_CHART, total / 5000)
    ]


def _six_seven(moments: Moments) -> Findings:
    def at(pays: int) -> Findings:
        rule, right, positive, best = (f"{n}_{pays}" for n in ("rule", "right", "positive", "best"))
        return with_errors(
            frequency=moments.ratio("rule_bets", "rounds"),
            false_alarms=moments.estimate(lambda sums: 1 - sums[right] / sums["rule_bets"]),
            misses=moments.estimate(lambda sums: 1 - sums[right] / sums[positive]),
            average_ev=moments.ratio(rule, "rule_bets"),
            units_per_shoe=moments.ratio(rule, "shoes"),
            perfect_units_per_shoe=moments.ratio(best, "shoes"),
        )

    return {f"{pays}:1": at(pays) for pays in TIE_PAYOUTS}
