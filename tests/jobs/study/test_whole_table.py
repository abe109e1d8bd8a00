"""Every figure of a table's study, against the same shoes followed by hand."""

from math import hypot
from statistics import fmean

import pytest

import advisor
from reports import table_study as words
from tests.jobs.study.by_hand import DRAGON, assert_is_mean, by_shoe, played

SHOES, SEED, SEATS = 60, 11, 2
MAXIMUMS = {"tie": 500, "dragon7": 100, "panda8": 100, "lucky6": 200}
MAXIMUMS |= {"player_pair": 200, "banker_pair": 200}
# House edges as published, and ordinary stakes a round.
EDGES, ACTION = (
    {"banker": 0.010183, "dragon7": 0.076113},
    ["banker=3000", "dragon7=2x10,dragon7=80"],
)


def floor(**maximums):
    sides = {bet: {"minimum": 5, "maximum": most} for bet, most in (MAXIMUMS | maximums).items()}
    return {
        "extends": "ez",
        "step": 1,
        "limits": {"minimum": 25},
        "side_bets": {"needs_main_bet": True},
        "bets": {"banker": {"minimum": 25}, "player": {"minimum": 25}, **sides},
    }


@pytest.fixture(scope="module")
def result():
    return advisor.run_study(
        table=floor(),
        shoes=SHOES,
        seed=SEED,
        seats=SEATS,
        action=ACTION,
        attacked=25,
        shuffle_minutes=8,
        worth_per_hour=150,
    )


@pytest.fixture(scope="module")
def shoes():
    return played(floor(), SHOES, SEED)


def together(dealt, maximums=MAXIMUMS):
    """The table's maximum is never reached by one main bet and all the side bets."""
    sides = sum(most * max(dealt.ev[bet], 0) for bet, most in maximums.items())
    main = max(dealt.ev["banker"], dealt.ev["player"])
    return max(sides + main * (10_000 if main > 0 else 25), 0)


def protection(result, kind, bet=None, setting=None):
    alike = (p for p in result.protections if (p.kind, p.bet) == (kind, bet))
    return next(correlation for correlation in alike if setting in (None, correlation.setting))


def test_each_bet_and_all_together(result, shoes):
    an_hour = SEATS * 80 / result.rounds_per_shoe
    for ranked in result.ranking:

        def alone(r, bet=ranked.bet):
            if bet not in MAXIMUMS:
                return 10_000 * max(r.ev[bet], 0)
            main = 25 * max(r.ev["banker"], r.ev["player"])
            return max(MAXIMUMS[bet] * r.ev[bet] + main, 0) if r.ev[bet] > 0 else 0

        assert_is_mean(ranked.money_per_shoe, by_shoe(shoes, alone), SEATS)
        assert_is_mean(ranked.money_per_hour, by_shoe(shoes, alone), an_hour)
        assert (ranked.stake, ranked.main_stake) == (
            (MAXIMUMS[ranked.bet], 25) if ranked.bet in MAXIMUMS else (10_000, 0)
        )
    assert_is_mean(result.together.perfect.money_per_shoe, by_shoe(shoes, together), SEATS)
    assert_is_mean(result.together.perfect.money_per_hour, by_shoe(shoes, together), an_hour)
    units = [ranked.perfect.units_per_shoe for ranked in result.ranking]
    assert units == sorted(units, reverse=True)


def test_the_one_count_earns_what_its_rule_says(result, shoes):
    count = result.together.count

    def profit(r):
        value = r.count(count.tags, "true")
        stakes = {
            trigger.bet: trigger.stake
            for trigger in count.triggers
            if (
                value >= trigger.trigger
                if trigger.direction == "above"
                else value <= trigger.trigger
            )
        }
        if stakes and stakes.keys() <= MAXIMUMS.keys():
            stakes[count.main_bet.lower()] = 25
        return sum(stake * r.ev[bet] for bet, stake in stakes.items())

    assert_is_mean(count.money_per_shoe, by_shoe(shoes, profit), SEATS)
    whole = result.together.perfect.money_per_shoe
    assert count.share_of_perfect == pytest.approx(count.money_per_shoe / whole)
    assert len(count.triggers) > 1
    for trigger in count.triggers:  # 415 cards are unseen before the first round
        beyond = trigger.running_count_by_round[0] - trigger.trigger * 415 / 52
        assert 0 <= (beyond if trigger.direction == "above" else -beyond) < 1


def test_the_one_count_follows_the_money():
    found = advisor.run_study(table=floor(dragon7=25, lucky6=1000), shoes=300, seed=1)
    assert found.together.count.triggers[0].bet == "lucky6"
    assert found.ranking[0].bet == "dragon7"
    assert "Lucky 6 puts the most money at risk" in repr(found)
    by_dragon = advisor.run_study(
        table=floor(dragon7=25, lucky6=1000), shoes=300, seed=1, tags=DRAGON
    ).together.count
    assert found.together.count.money_per_shoe > 2 * by_dragon.money_per_shoe


def assert_protects(result, offered, shoes, left, *, hours=(1, 1), cost):
    """`hours` are shoes an hour, before and after."""
    before, after = hours if hours != (1, 1) else [80 / result.rounds_per_shoe] * 2
    now = by_shoe(shoes, together)
    removed = [before * a - after * b for a, b in zip(now, left, strict=True)]
    assert_is_mean(offered.money_per_shoe, left, SEATS)
    assert_is_mean(offered.money_per_hour, left, SEATS * after)
    assert_is_mean(offered.removes_per_hour, removed, SEATS)
    assert offered.share_removed == pytest.approx(sum(removed) / before / sum(now))
    assert offered.is_enough == (SEATS * after * fmean(left) < 150)
    assert offered.cost_per_hour == pytest.approx(cost, rel=1e-3)
    assert offered.net_per_hour == pytest.approx(
        offered.removes_per_hour / 4 - offered.cost_per_hour
    )
    assert offered.saves_more_than_it_costs == (offered.removes_per_hour / 4 > cost)


def test_cut_card(result, shoes):
    win_a_round = 3000 * EDGES["banker"] + 100 * EDGES["dragon7"]
    assert result.ordinary_win_per_hour == pytest.approx(80 * win_a_round, rel=1e-4)
    shorter, now = played(floor(), SHOES, SEED, cut=52), result.rounds_per_shoe
    rounds = fmean(map(len, shorter))
    after = 60 / (8 + rounds * (60 * now / 80 - 8) / now)
    offered, left = protection(result, "cut_card", setting=52), by_shoe(shorter, together)
    cost = (80 - rounds * after) * win_a_round
    assert_protects(result, offered, shoes, left, hours=(80 / now, after), cost=cost)
    assert (offered.rounds_lost, offered.rounds_per_hour) == pytest.approx(
        (1 - rounds / now, rounds * after)
    )
    point = next(point for point in result.cut_card_curve if point.cut_card == 52)
    assert (point.perfect, point.cost_per_hour) == (
        offered.money_per_hour,
        pytest.approx(cost, 1e-3),
    )
    cuts = {
        offered.setting: offered.is_enough
        for offered in result.protections
        if offered.kind == "cut_card"
    }
    assert min(cut for cut in cuts if cuts[cut]) == result.not_worth_from_cut


@pytest.mark.parametrize("bet", [None, "dragon7"])
def test_closing_round(result, shoes, bet):
    still_open = {other: most for other, most in MAXIMUMS.items() if bet not in (None, other)}
    left = by_shoe(shoes, lambda r: together(r, MAXIMUMS if r.number <= 60 else still_open))
    closed = 1 - 60 / result.rounds_per_shoe
    offered = protection(result, "closing_round", bet, 60)
    assert_protects(result, offered, shoes, left, cost=80 * closed * 100 * EDGES["dragon7"])
    assert offered.rounds_lost == pytest.approx(closed)


@pytest.mark.parametrize(("bet", "share"), [(None, 0.25), ("dragon7", 0.5)])
def test_maximum(result, shoes, bet, share):
    lowered = {other: most * share for other, most in MAXIMUMS.items() if bet in (None, other)}
    offered = protection(result, "maximum", bet, share)
    assert offered.maximums == lowered
    left = by_shoe(shoes, lambda r: together(r, MAXIMUMS | lowered))
    turned_away = 80 - lowered["dragon7"]  # the two stakes of 10 are still taken
    assert_protects(result, offered, shoes, left, cost=80 * turned_away * EDGES["dragon7"])


def test_payout(result, shoes):
    table = advisor.load_table(floor(), pays={"dragon7": 36})
    left, edge = by_shoe(played(table, SHOES, SEED), together), 1 - 37 * (1 - EDGES["dragon7"]) / 41
    offered = protection(result, "payout", "dragon7", "36:1")
    assert_protects(result, offered, shoes, left, cost=80 * 100 * (EDGES["dragon7"] - edge))
    assert (offered.house_edge, offered.action_may_fall) == pytest.approx(
        (edge, 1 - EDGES["dragon7"] / edge), rel=1e-4
    )


def test_reshuffling_removes_everything_at_a_cost_that_is_not_known(result):
    offered = protection(result, "shuffle", setting="round")
    assert (offered.money_per_hour, offered.share_removed, offered.is_enough) == (0, 1, True)
    assert offered.removes_per_hour == pytest.approx(result.together.perfect.money_per_hour)
    assert (offered.cost_per_hour, offered.saves_more_than_it_costs) == (None, None)


def how_to_read(result):
    return " ".join(section.about for section in words.outline(result).sections)


def test_the_answer_is_the_change_that_gains_most_with_its_saving_and_cost(result):
    weighed = [p for p in result.protections if p.kind not in ("payout", "shuffle")]
    best = max(weighed, key=lambda offered: offered.removes_per_hour / 4 - offered.cost_per_hour)
    assert (best.kind, best.bet) == ("cut_card", None)
    assert (
        f"pays best is to put the cut card {best.setting} from the end: it saves "
        f"{best.removes_per_hour / 4:.0f} an hour if attackers are there 25% of the time "
        f"(--attacked), and costs {best.cost_per_hour:.0f} an hour"
    ) in repr(result)


def test_protection_can_cost_more_than_it_saves(result):
    costed = [offered for offered in result.protections if offered.kind != "shuffle"]
    assert {offered.saves_more_than_it_costs for offered in costed} == {True, False}
    assert "would cost more than they save" in how_to_read(result)
    assert result.by_protection.height == len(result.protections)
    assert result.summary["money_per_shoe"].to_list() == [r.money_per_shoe for r in result.ranking]


def test_the_exposure_of_a_casino_floor():
    """An independent simulation gave 242 ± 2 a shoe, and 51.7 ± 0.5 with the cut card at 52."""
    found = advisor.run_study(table=floor(), shoes=1200, seed=7, tags=DRAGON, workers=1)
    at_52 = protection(found, "cut_card", setting=52)
    for money, expected, error in ((found.together.perfect, 242, 2), (at_52, 51.7, 0.5)):
        assert abs(money.money_per_shoe - expected) < 3 * hypot(money.standard_error, error)
    assert (at_52.cost_per_hour, at_52.saves_more_than_it_costs) == (None, None)


@pytest.mark.parametrize(
    ("action", "said"),
    [
        (["banker"], "as in banker=500"),
        (["dragon=5"], "Did you mean 'dragon7'"),
        ({"dragon7": "2x500"}, "takes at most 100"),
        ({"dragon7": "0x5"}, "number of players"),
    ],
)
def test_faulty_action(action, said):
    with pytest.raises(advisor.UsageError, match=said):
        advisor.run_study(table=floor(), action=action)


def test_settings_that_could_mislead_get_a_note(baccarat):
    command = "study --decks 1 --shoes 5 --worth 1 --rebate 15 --rebate-on lost"
    said = baccarat(*command.split()).out
    assert "paid on every lost bet" in said
    assert "For a table, use --worth-per-hour" in said


def test_every_protection_is_shown_and_the_advice_says_which_it_ranks(result):
    tables = [section.table for section in words.outline(result).sections if section.table]
    shown = [row for table in tables if table.headings[1] == "Removes" for row in table.rows]
    assert len(shown) == len(result.protections)
    ranked = sum(offered.kind not in ("payout", "shuffle") for offered in result.protections)
    advice = how_to_read(result)
    assert f"Of {ranked} changes" in advice
    assert "Lower payouts are not ranked" in advice
