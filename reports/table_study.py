"""The outline and sentences of a whole table's study."""

from collections.abc import Iterator, Sequence
from functools import partial

from advisor.jobs.study.result import Money, Protection, RankedBet, TableStudy
from advisor.text import counted

from . import study_charts as charts
from .outline import Answer, Chart, CountCard, Outline, Rows, Section
from .study import (
    DESIRABILITY,
    ERROR_BARS,
    NO_CARD_MATTERS,
    PERFECT_PLAY,
    PLAY,
    count_card,
    footing,
    for_seats,
    heading,
    notes,
    roughly,
    with_error,
    without_dividing,
)
from .wording import amount, capitalised, formatted, money, signed_money, signed_share

# --- The answer

_BETS_ON_THE_SCREEN = 5


def outline(result: TableStudy, *, answers_lead: bool = False) -> Outline:
    """A terminal puts the answers last, so there a request for `--action` joins the heading."""
    ran, answers = heading(result), [_what_pays(result), _exposure(result)]
    if result.worth_attacking and result.ordinary_win_per_hour is None and not answers_lead:
        ran = f"{answers.pop(0)}\n{ran}"
    return Outline(
        f"Study of table {result.table}",
        ran,
        list(map(Answer, answers)),
        notes(result, result.together.perfect.money_per_hour, result.worth_per_hour),
        list(_sections(result)),
    )


def _what_pays(result: TableStudy) -> str:
    if not result.worth_attacking:
        level = amount(result.worth_per_hour)
        return f"No protection is needed: under {level} an hour, a table is not worth attacking."
    if result.ordinary_win_per_hour is None:
        bets = [ranked.bet for ranked in result.by_money]
        main = [f"--action {bet}=500" for bet in bets if bet == "banker"]
        side = [f"--action {bet}=40" for bet in bets if bet not in ("banker", "player")]
        return (
            "To find which protection pays, add --action with what ordinary players stake in a "
            f"round, as in: {' '.join(main + side[:1]) or f'--action {bets[0]}=500'}"
        )
    best = next(iter(_shortlist(result)), None)
    attackers = f"if attackers are there {result.attacked * 100:g}% of the time (--attacked)"
    if best is None or not best.saves_more_than_it_costs:
        return f"No protection pays: none saves more than it costs, {attackers}."
    cost = f"{roughly(best.cost_per_hour or 0)} an hour in ordinary play"
    if not best.cost_per_hour:
        cost = "nothing, provided that --action lists every bet that players make"
    return (
        f"The protection that pays best is to {_change(best)}: it saves "
        f"{roughly(_saving(result, best))} an hour {attackers}, and costs {cost}."
    )


def _exposure(result: TableStudy) -> str:
    best, perfect, count = result.by_money[0], result.together.perfect, result.together.count
    wins = f"{PERFECT_PLAY} wins about {roughly(perfect.money_per_hour)} an hour{for_seats(result)}"
    if count.money_per_hour > 0:
        wins += f", and a person who counts wins {roughly(count.money_per_hour)}"
    if best.money_per_shoe:
        wins += f"; {best.name} puts the most money at risk"
    if result.shuffle == "round":
        return NO_CARD_MATTERS + (f" Even so, {wins}." if perfect.money_per_shoe else "")
    if not perfect.money_per_shoe:
        return "Within this table's limits, no bet was ever worth making in these shoes."
    return f"As the table stands, {wins}."


def _saving(result: TableStudy, protection: Protection) -> float:
    return result.attacked * protection.removes_per_hour


def _shortlist(result: TableStudy) -> list[Protection]:
    """The best protection of each kind: by net gain, or else the mildest that is enough."""
    if result.ordinary_win_per_hour is None:
        enough = (protection for protection in result.protections if protection.is_enough)
        ranked = sorted(enough, key=lambda protection: -protection.money_per_hour)
    else:
        ranked = sorted(_weighed(result), key=lambda protection: -(protection.net_per_hour or 0))
        ranked += [protection for protection in result.protections if protection.kind == "shuffle"]
    best: dict[str, Protection] = {}
    for protection in ranked:
        best.setdefault(protection.kind, protection)
    return list(best.values())


def _weighed(result: TableStudy) -> list[Protection]:
    """The cost of the other kinds depends on how many players leave, which a study cannot know."""
    return [change for change in result.protections if change.kind not in ("payout", "shuffle")]


def _change(protection: Protection) -> str:
    bets = protection.bet_name or "side bets"
    match protection.kind:
        case "cut_card":
            return f"put the cut card {protection.setting} from the end"
        case "closing_round":
            return f"close {bets} after round {protection.setting}"
        case "payout":
            return f"pay {protection.setting} on {bets}"
        case "shuffle":
            return "reshuffle before every round"
    if protection.bet and protection.maximums:
        return f"cap {bets} at {amount(protection.maximums[protection.bet])}"
    return f"lower side bets' maximums to {protection.setting:.0%}"


def _gives_up(result: TableStudy, protection: Protection) -> str:
    match protection.kind:
        case "cut_card":
            slower = 1 - protection.rounds_per_hour / result.rounds_per_hour
            return f"{protection.rounds_lost:.0%} of a shoe ({slower:.1%} slower)"
        case "closing_round":
            return f"{protection.rounds_lost:.0%} of open rounds"
        case "payout":
            falls = protection.action_may_fall
            may_fall = f" (gains unless {falls:.0%} leave)" if falls else ""
            return f"edge {protection.house_edge:.1%}{may_fall}"
        case "shuffle":
            return "players who follow the shoe"
    return "larger stakes"


def _main_section(result: TableStudy) -> Section:
    lines = [footing(result, any(ranked.main_stake for ranked in result.ranking))]
    if not (result.worth_attacking and (shortlist := _shortlist(result))):
        table = _money_rows(result)
        table = table._replace(rows=table.rows[: min(len(result.ranking), _BETS_ON_THE_SCREEN)])
        return Section("The richest bets", table=table, lines=lines, main=True)
    has_action = result.ordinary_win_per_hour is not None

    def row(protection: Protection) -> list[str]:
        cells = [capitalised(_change(protection)), roughly(_saving(result, protection))]
        if not has_action:
            return [*cells, _gives_up(result, protection)]
        cost = (
            "not known" if protection.cost_per_hour is None else roughly(protection.cost_per_hour)
        )
        return [*cells, cost, with_error(protection.net_per_hour, signed_money)]

    headings = [f"To get under {amount(result.worth_per_hour)} an hour", "Saves", "Gives up"]
    if has_action:
        headings = ["Best of each kind, an hour", "Saves", "Costs", "Net gain"]
    table = Rows(headings, list(map(row, shortlist)))
    return Section("Protections", table=table, lines=lines, main=True)


# --- The details


def _sections(result: TableStudy) -> Iterator[Section]:
    yield _main_section(result)
    bets, count = len(result.ranking), result.together.count
    cut_short = f"The {charts.MOST_BARS} richest of {bets} bets" if bets > charts.MOST_BARS else ""
    yield Section(
        "What each bet can lose",
        f"Perfect play on each bet alone (with its main bet), and on all at once. {ERROR_BARS}",
        _money_rows(result),
        charts=[Chart(cut_short, partial(charts.ranking, result))],
    )
    if whole := [protection for protection in result.protections if protection.bet is None]:
        table, drawn = _protection_rows(result, whole), list(_cut_charts(result))
        yield Section("Protecting the table", _assumptions(result), table, charts=drawn)
    if single := [protection for protection in result.protections if protection.bet]:
        about = "The richest bets, each changed alone. Figures are for the whole table."
        yield Section("Protecting one bet", about, _protection_rows(result, single), folded=True)
    if result.has_count:
        card, is_idle = table_card(result), count.money_per_hour < result.worth_per_hour
        about = (
            f"It takes {_percent(count.share_of_perfect)} of what perfect play wins, and was "
            "chosen on other shoes than those scored here."
        )
        yield Section("The one count", about, count_card=card, folded=is_idle)
        yield from without_dividing([card], folded=True)
    about = f"One unit whenever the bet is positive, whatever the limits. {DESIRABILITY}"
    yield Section("The bets in units", about, _ranking_rows(result), folded=True)


def _cut_charts(result: TableStudy) -> Iterator[Chart]:
    if result.shuffle == "round":
        return
    curves = {"Perfect play takes": [point.perfect for point in result.cut_card_curve]}
    if result.has_count:
        curves["One count takes"] = [point.count for point in result.cut_card_curve]
    draw = partial(charts.by_cut, result, result.not_worth_from_cut, "Money an hour", curves)
    yield Chart("What an attack takes", draw)
    if result.ordinary_win_per_hour is not None:
        title = "What moving the cut card saves and costs"
        yield Chart(title, partial(charts.saved_and_lost, result))


_percent = formatted(".0%")


def _assumptions(result: TableStudy) -> str:
    said = (
        f"Money is for {counted(result.seats, 'seat')} at the limits, with "
        f"{result.shuffle_minutes:.3g} minutes between shoes. Each protection is one change, set "
        f"against perfect play; it is enough if it leaves under {amount(result.worth_per_hour)}."
    )
    if result.ordinary_win_per_hour is None:
        return said
    losing = sum((protection.net_per_hour or 0) < 0 for protection in _weighed(result))
    return (
        f"{said} The ordinary action wins the house {money(result.ordinary_win_per_hour)} an hour. "
        f"Of {counted(len(_weighed(result)), 'change')} to the cut card and limits, {losing} would "
        f"cost more than {'it saves' if losing == 1 else 'they save'}. Lower payouts are not "
        "ranked, nor is reshuffling: players may leave. Bets that --action leaves out are taken to "
        "have no ordinary stakes, and stakes that are turned away to go on no other bet."
    )


def _ranking_rows(result: TableStudy) -> Rows:
    labels = ("Rounds bet", "Average ev", "Units a shoe", "Desirability index")
    lines = [PLAY[label] for label in labels]
    rows = [
        [ranked.name, signed_share(ranked.full_shoe_ev)]
        + [with_error(getattr(ranked.perfect, line.key), line.form) for line in lines]
        for ranked in result.ranking
    ]
    return Rows(["Perfect play", "Full-shoe ev", *labels], rows, splits=True)


def _money_rows(result: TableStudy) -> Rows:
    def row(name: str, stake: str, wins: Money) -> list[str]:
        figures = wins.money_per_shoe, wins.money_per_hour
        return [name, stake, *(with_error(figure, signed_money) for figure in figures)]

    rows = [row(ranked.name, _stake(ranked), ranked) for ranked in result.by_money]
    rows.append(row("All together, perfect play", "", result.together.perfect))
    rows.append(row("All together, one count", "", result.together.count))
    return Rows(["Attackers win", "Stake", "A shoe", "An hour"], rows)


def _stake(ranked: RankedBet) -> str:
    main = f" (with {amount(ranked.main_stake)})" if ranked.main_stake else ""
    return amount(ranked.stake) + main


def _protection_rows(result: TableStudy, protections: Sequence[Protection]) -> Rows:
    has_action = result.ordinary_win_per_hour is not None

    def row(protection: Protection) -> list[str]:
        removes, part = protection.removes_per_hour, _percent(protection.share_removed)
        weighed = money(protection.cost_per_hour), with_error(protection.net_per_hour, signed_money)
        return [
            capitalised(_change(protection)),
            f"{with_error(removes, money)} ({part})",
            money(protection.money_per_hour) + (" (enough)" if protection.is_enough else ""),
            *(weighed if has_action else ()),
            _gives_up(result, protection),
        ]

    in_money = ["Costs", "Net gain"] if has_action else []
    headings = ["Protection, an hour", "Removes", "Leaves", *in_money, "Gives up"]
    return Rows(headings, list(map(row, protections)), splits=True)


def table_card(result: TableStudy) -> CountCard:
    count, triggers = result.together.count, result.together.count.triggers
    assert count.tags is not None
    reaches = {f"{trigger.name} at or {trigger.direction}": trigger for trigger in triggers}
    bets = ", ".join(f"{words} {trigger.trigger:g}" for words, trigger in reaches.items())
    main = f" Put any compulsory main bet on {count.main_bet}." if count.main_bet else ""
    stakes = ", ".join(f"{amount(trigger.stake)} on {trigger.name}" for trigger in triggers)
    return count_card(
        f"One {count.kind} count for table {result.table}",
        count.tags,
        count.kind,
        f"By the {count.kind} count, bet {bets}.{main}",
        f"Expect {signed_money(count.money_per_hour)} an hour{for_seats(result)}, with {stakes}.",
        {words: trigger.running_count_by_round for words, trigger in reaches.items()},
    )
