"""Every figure of one bet's study, against the same shoes followed by hand."""

import json
from itertools import product
from math import ceil, sqrt
from statistics import correlation, fmean, pstdev

import pytest

import advisor
from tests.jobs.study.by_hand import DRAGON, HOW_BY_RANK, assert_is_mean, by_shoe, played

SHOES, SEED = 60, 11
# The two main bets have different minimums, and Dragon 7 closes early.
TABLE = {
    "extends": "ez",
    "step": 5,
    "side_bets": {"maximum": 60, "max_share_of_main": 0.3, "closes_after_round": 78},
    "bets": {"banker": {"minimum": 100}, "player": {"minimum": 50}},
}
UP_TO_315 = TABLE | {"limits": {"maximum": 315}}  # on all of a round's stakes together
# By units of 20: the stake, and the least Banker and Player bets that go with it.
WAGERS = {1: (20, 100, 70), 2: (40, 135, 135), 3: (60, 200, 200)}
COUNTS = [(DRAGON, "true", (1, 4, 7)), (HOW_BY_RANK, "running", (28, 32, 36))]


def study(bet="dragon7", **keywords):
    return advisor.run_study(bet, **{"shoes": SHOES, "seed": SEED, "table": TABLE} | keywords)


@pytest.fixture(scope="module")
def shoes():
    return played(TABLE, SHOES, SEED)


@pytest.fixture(scope="module", params=COUNTS, ids=["true", "running"])
def counted(request):
    tags, kind, steps = request.param
    result = study(tags=tags, count=kind, ramp=steps, seats=3, rounds_per_hour=60)
    return result, lambda dealt: dealt.units(tags, kind, steps) * (dealt.number <= 78)


def perfect_units(dealt):
    return int(dealt.number <= 78 and dealt.ev["dragon7"] > 0)


def main_profit(dealt, units, sides=("banker", "player")):
    stakes = dict(zip(("banker", "player"), WAGERS[units][1:], strict=True))
    return max(stakes[side] * dealt.ev[side] for side in sides)


def money(dealt, units, **how):
    return units and WAGERS[units][0] * dealt.ev["dragon7"] + main_profit(dealt, units, **how)


def perfect_money(dealt):
    return max(money(dealt, 3 * perfect_units(dealt)), 0)


def test_figures_in_units(shoes, counted):
    result, count_units = counted
    rounds = [dealt for shoe in shoes for dealt in shoe]
    assert result.rounds_per_shoe == pytest.approx(len(rounds) / SHOES)
    for play, units in ((result.perfect, perfect_units), (result.count, count_units)):
        profits = by_shoe(shoes, lambda shoe, units=units: units(shoe) * shoe.ev["dragon7"])
        assert_is_mean(play.units_per_shoe, profits)
        assert_is_mean(play.shoes_with_a_bet, [any(map(units, shoe)) for shoe in shoes])
        assert play.frequency == pytest.approx(fmean(units(dealt) > 0 for dealt in rounds))
        assert play.average_ev == pytest.approx(sum(profits) / sum(map(units, rounds)))
        mean = sum(profits) / len(rounds)
        assert play.units_per_100_rounds == pytest.approx(100 * mean)
        # At 40:1 the chance of a win is (1 + ev) / 41.
        square = fmean(units(r) ** 2 * (1 + 1599 * (1 + r.ev["dragon7"]) / 41) for r in rounds)
        assert play.desirability_index == pytest.approx(1000 * mean / sqrt(square - mean**2))
    at_the_top = 3 * result.perfect.units_per_shoe
    assert result.count.share_of_perfect == pytest.approx(result.count.units_per_shoe / at_the_top)


def test_figures_in_money(shoes, counted):
    result, units = counted
    net, shoes_an_hour = result.net, 60 / result.rounds_per_shoe
    assert (net.stake, net.top_stake, net.main_stake) == (20, 60, 70)
    assert_is_mean(net.perfect.profit_per_shoe, by_shoe(shoes, perfect_money), 3)
    assert_is_mean(net.perfect.profit_per_hour, by_shoe(shoes, perfect_money), 3 * shoes_an_hour)
    assert_is_mean(net.count.profit_per_shoe, by_shoe(shoes, lambda r: money(r, units(r))), 3)
    for profit, of in ((net.count, units), (net.perfect, lambda r: 3 * perfect_units(r))):
        always = by_shoe(shoes, lambda r, of=of: money(r, of(r)) if of(r) else main_profit(r, 1))
        assert_is_mean(profit.with_main_bet_every_round, always, 3)
    on_one_side = {
        side: by_shoe(shoes, lambda r, side=side: money(r, units(r), sides=[side]))
        for side in ("banker", "player")
    }
    side = max(on_one_side, key=lambda side: sum(on_one_side[side]))
    assert net.count.main_bet == side.title()
    assert_is_mean(net.count.with_that_main_bet, on_one_side[side], 3)
    share = sum(on_one_side[side]) / sum(by_shoe(shoes, perfect_money))
    assert net.count.share_of_perfect == pytest.approx(share)
    # The published house edges of Dragon 7 and Player.
    assert net.flat_profit_per_round == pytest.approx(-3 * (20 * 0.076113 + 70 * 0.012351), 1e-4)


def test_the_sheet_and_what_it_earns(shoes, counted):
    count = counted[0].count
    sheet, steps = count.running_count_by_round, (count.trigger, *count.ramp)
    assert len(sheet) == 78
    for number, (place, step) in product((1, 30, 78), enumerate(steps)):
        unseen = fmean(shoe[number - 1].unseen for shoe in shoes if len(shoe) >= number)
        expected = ceil(step * unseen / 52) if count.kind == "true" else step
        assert abs(sheet[number - 1][place] - expected) <= (count.kind == "true")
    # Before the first round only the shown card is out.
    assert count.kind == "running" or sheet[0] == (8, 32, 56)

    def profit(dealt):
        reached = sheet[dealt.number - 1] if dealt.number <= 78 else ()
        return dealt.ev["dragon7"] * sum(dealt.running(count.tags) >= at for at in reached)

    assert_is_mean(count.units_per_shoe_by_round, by_shoe(shoes, profit))


def test_ev_by_count_and_correlation(shoes, counted):
    result = counted[0]
    count, rounds = result.count, [dealt for shoe in shoes for dealt in shoe]
    point = max(count.ev_by_true_count, key=lambda point: point.frequency)
    alike = [r for r in rounds if r.count(count.tags, count.kind) // 1 == point.count // 1]
    evs = [dealt.ev["dragon7"] for dealt in alike]
    assert (point.frequency, point.average_ev, point.spread, point.true_count) == pytest.approx(
        (
            len(alike) / len(rounds),
            fmean(evs),
            pstdev(evs),
            fmean(dealt.count(count.tags, "true") for dealt in alike),
        )
    )
    by_rank = [*count.tags, *[count.tags[-1]] * 3][:13]
    effects = list(result.effects_by_rank.values())
    assert count.correlation == pytest.approx(correlation(by_rank, effects))


def test_cut_card_in_money_an_hour():
    result = study(tags=DRAGON, trigger=4, worth_per_hour=12, shuffle_minutes=10)
    a_round = (60 * result.rounds_per_shoe / 80 - 10) / result.rounds_per_shoe

    def at(cut):
        shoes = played(TABLE, SHOES, SEED, cut)
        rounds = fmean(map(len, shoes))
        return rounds, by_shoe(shoes, perfect_money), 60 / (10 + rounds * a_round)

    point = next(point for point in result.cut_card_curve if point.cut_card == 52)
    rounds, profits, shoes_an_hour = at(52)
    assert point.rounds_per_shoe == pytest.approx(rounds)
    assert_is_mean(point.net, profits, 1 / 60)
    assert_is_mean(point.money_per_hour, profits, shoes_an_hour)
    before, safe = (at(result.not_worth_from_cut + more) for more in (-1, 0))
    assert fmean(safe[1]) * safe[2] < 12 <= fmean(before[1]) * before[2]
    assert result.rounds_lost_at_that_cut == pytest.approx(1 - safe[0] / result.rounds_per_shoe)
    assert result.safe_cut.cut_card == result.not_worth_from_cut
    assert f"losing {result.rounds_lost_at_that_cut:.0%} of a shoe's rounds." in repr(result)


def test_the_main_bet_goes_up_to_the_tables_step():
    side_bets = {"maximum": 25, "max_share_of_main": 0.3}
    table = {"extends": "ez", "remove": ["player"], "step": 25, "side_bets": side_bets}
    net = study(table=table, tags=DRAGON, trigger=4).net
    assert (net.stake, net.main_stake) == (25, 100)
    ledger = advisor.run_backtest(
        advisor.simulate_shoes(SHOES, seed=SEED, table=table),
        ["count:main=banker"],
        unit=25,
        bankroll=10**6,
    )
    assert net.count.profit_per_shoe == pytest.approx(ledger.strategies[0].expected_profit / SHOES)


def test_a_count_is_chosen_and_judged_after_the_main_bet():
    bets = {"banker": {"minimum": 300}, "player": {"minimum": 300}, "dragon7": {"maximum": 25}}
    table = {"extends": "ez", "side_bets": {"needs_main_bet": True}, "bets": bets}
    chosen, usual = (study(table=table, shoes=600, tags=DRAGON, trigger=at) for at in (None, 3.5))
    assert 8 <= chosen.count.trigger <= 12
    assert chosen.net.count.with_that_main_bet > 1
    assert usual.net.count.profit_per_shoe < -10
    assert "Your count loses" in repr(usual)


def test_a_bet_that_pays_too_much_may_still_lose_with_its_main_bet():
    bonus = {"lines": [{"winner": "banker", "banker_total": 6, "pays": 18}]}

    def said(**terms):
        table = {"extends": "ez", "bets": {"bonus": bonus | terms}}
        return repr(study("bonus", table=table, shoes=5, tags=DRAGON, trigger=4))

    assert "wins with no counting." in said()
    assert "wins with no counting, even with the main bet." in said(needs_main_bet=True)
    assert "flat play loses 78.42 a round" in said(max_share_of_main=0.1)
    assert "wins with no counting" not in said(max_share_of_main=0.1)


def test_unbalanced_tags_are_found_to_be_a_running_count():
    tags = (0, 0, 0, -1, -1, -1, -1, 2, 3, 0)
    count = study(table="ez", shoes=1000, tags=tags).count
    assert (count.kind, round(count.trigger, -1)) == ("running", 30)
    assert count.share_of_perfect == pytest.approx(0.82, abs=3 * count.share_of_perfect.error)
    with_trigger = study(table="ez", tags=tags, trigger=33)
    assert with_trigger.count.kind == "true"
    assert with_trigger.count_note.startswith("These tags add up to +4 over a deck")
    assert with_trigger.count_note in repr(with_trigger)


def test_a_bet_that_tells_faces_from_tens_gets_thirteen_tags():
    derived = study("monkey6", table="all", level=3, count="true")
    ten, jack, queen, king = derived.count.tags[9:]
    assert jack < ten and queen < ten and king < ten
    by_value = study("monkey6", table="all", tags=DRAGON, trigger=1)
    assert by_value.count_note.startswith("This bet tells T, J, Q and K apart")


def test_notes_when_no_count_serves():
    pair = study("player_pair", table="standard")
    assert "removing any one card has the same effect" in pair.count_note
    hopeless = study(table="ez", pays={"dragon7": 1}, tags=DRAGON)
    assert hopeless.count is None
    assert hopeless.count_note.endswith("with these tags, no trigger earned anything.")


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"stake": 65}, "stake: Dragon 7 takes at least 5 and at most 60"),
        ({"stake": 12}, "steps of 5"),
        ({"stake": 60, "main_stake": 150}, "demands at least 200"),
        ({"main_stake": 0}, "demands at least 50"),
        ({"main_stake": 15000, "table": TABLE | {"both_sides": False}}, "does not take 15,000"),
        ({"main_stake": 20005}, "does not take 20,005"),  # more than both sides take
        ({"stake": 20, "main_stake": 300, "table": UP_TO_315}, "does not take 300"),
        ({"trigger": 4}, "trigger goes with tags"),
        ({"bet": None, "ramp": "4-6"}, "ramp goes with one bet"),
        ({"action": {"banker": 5}}, "whole table"),
        ({"shuffle_minutes": 90}, r"a whole shoe takes 6[01]\.\d minutes"),  # 81 rounds at 80
        ({"worth": 1, "worth_per_hour": 1}, "not both"),
        ({"shoes": "night.csv"}, "deals its own shoes"),
        ({"seets": 2}, "Did you mean 'seats'"),
    ],
)
def test_refusals(keywords, said):
    with pytest.raises(advisor.UsageError, match=said):
        study(**keywords)


def test_ctrl_c_gives_the_result_so_far():
    def interrupt(done, total):
        raise KeyboardInterrupt

    partial = study("player_pair", table="standard", shoes=1000, progress=interrupt)
    whole = study("player_pair", table="standard", shoes=partial.shoes)
    assert partial.to_json() == whole.to_json() | {"interrupted": True}


def test_the_function_and_the_command_agree(baccarat, capsys):
    shoes = advisor.simulate_shoes(30, seed=2)
    result = advisor.run_study(shoes, "Dragon7", tags=DRAGON, ramp=[4, 6])
    assert capsys.readouterr() == ("", "")
    words = "study dragon7 --shoes 30 --seed 2 --tags 0,0,0,-1,-1,-1,-1,2,2,0 --ramp 4-6 --json"
    assert (
        result.to_json()
        == baccarat(*words.split()).json
        == json.loads(json.dumps(result.to_json()))
    )
    summary = result.summary.rows_by_key("play", named=True, unique=True)
    assert summary["count"]["units_per_shoe_error"] == result.count.standard_error
    assert summary["perfect"]["net_profit_per_shoe"] == result.net.perfect.profit_per_shoe
    assert result.by_cut_card["perfect"].to_list() == [p.perfect for p in result.cut_card_curve]
    assert "Wins an hour" in result._repr_html_()
