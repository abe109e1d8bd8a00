"""Figures that others have published, or enumerated by other means."""

from fractions import Fraction

import pytest

from advisor import Shoe, load_table, price
from tests.shoes import table_of

FULL_SHOE = {
    "inf": (45.8428, 44.6147, 9.5426, 1.0640, 0.6056, 1.2281, 4.5744, 14.1170),
    "8": (45.8597, 44.6247, 9.5156, 1.0579, 0.5993, 1.2351, 4.8440, 14.3596),
    "6": (45.8653, 44.6279, 9.5069, 1.0558, 0.5972, 1.2374, 4.9313, 14.4382),
    "4": (45.8761, 44.6340, 9.4898, 1.0517, 0.5929, 1.2421, 5.1018, 14.5916),
    "2": (45.9073, 44.6508, 9.4419, 1.0389, 0.5798, 1.2565, 5.5809, 15.0228),
    "1": (45.9624, 44.6760, 9.3615, 1.0117, 0.5521, 1.2864, 6.3846, 15.7461),
}
HOUSE_EDGES = """
    banker 1.0579 player 1.2351 tie 14.3596 banker_ez 1.0183 banker_no_commission 1.4581
    player_pair 10.3614 banker_pair 10.3614 either_pair 13.7099 perfect_pair 13.0294
    tiger_pair 16.1217 player_match 6.4597 banker_match 6.4597 dragon7 7.6113 panda8 10.1876
    player_bonus 2.6517 banker_bonus 9.3731 lucky6 16.6836 small_tiger 14.3325 big_tiger 15.2533
    tiger_tie 30.7354 lucky7 18.2961 super_lucky7 14.8343 small 5.2829 big 4.3457
    player_natural9 5.0973 banker_natural9 5.0973 player_natural8 5.4680 banker_natural8 5.4680
    natural9_over8 8.4585 tie_0 12.4527 tie_1 11.4150 tie_2 9.5412 tie_3 10.5243 tie_4 12.1401
    tie_5 11.8732 tie_6 11.4952 tie_7 6.3899 tie_8 11.0669 tie_9 10.6348
    small7 13.0453 big7 15.4063 ox6 10.3376 quik 8.1550 three_giving_eight 8.6823 monkey6 23.1366
    monkey6_tie 12.2858 grand_monkey 19.8640 low_tie 16.4547 high_tie 11.7391 lucky_match 8.8870
    heavenly9 9.3105 blazing7 7.7797 cover_all 2.9664 kill 13.7559
"""


def edges(table):
    return {
        bet: round(-100 * bet_price.ev, 4) for bet, bet_price in price(Shoe(), table).bets.items()
    }


@pytest.mark.parametrize("decks", FULL_SHOE)
def test_full_shoe(baccarat, decks):
    usual = baccarat("odds", "--decks", decks, "--json").json
    kind = baccarat("odds", "--decks", decks, "--commission", 4, "--pays", "tie=9", "--json").json
    evs = [(usual, "banker"), (kind, "banker"), (usual, "player"), (kind, "tie"), (usual, "tie")]
    found = [*usual["probabilities"].values(), *(-odds["bets"][bet]["ev"] for odds, bet in evs)]
    assert tuple(round(100 * value, 4) for value in found) == FULL_SHOE[decks]


def test_eight_deck_counts():
    counts = [
        4_998_398_275_503_360 * probability for probability in price(Shoe()).probabilities.values()
    ]
    assert counts == [2_292_252_566_437_888, 2_230_518_282_592_256, 475_627_426_473_216]


@pytest.mark.parametrize(
    ("remaining", "at_nine", "at_eight"),
    [
        ("A=4,2=4,3=4,4=4,5=4,6=7,7=7,8=4,9=4,T=4,J=4,Q=4,K=4", -0.1261, -10.1135),
        ("A=4,2=4,3=4,4=4,5=4,6=8,7=8,8=4,9=4,T=4,J=4,Q=4,K=4", 1.5241, -8.6283),
        ("0=10,2=2,4=2,6=2,8=2", 55.5286, 39.9758),
        ("K=3,10=3", 900, 800),
    ],
)
def test_positive_ties(baccarat, remaining, at_nine, at_eight):
    for pays, expected in ((9, at_nine), (8, at_eight)):
        odds = baccarat("odds", "--remaining", remaining, "--pays", f"tie={pays}", "--json").json
        assert round(100 * odds["bets"]["tie"]["ev"], 4) == expected
        assert ("tie" in odds["alerts"]) == (expected > 0)


def test_every_house_edge():
    words = HOUSE_EDGES.split()
    assert edges("all") == dict(zip(words[::2], map(float, words[1::2]), strict=True))


@pytest.mark.parametrize(
    ("name", "banker", "further"),
    [
        ("standard", 1.0579, "player_pair banker_pair"),
        ("ez", 1.0183, "dragon7 panda8"),
        ("no-commission", 1.4581, "player_pair banker_pair lucky6"),
        ("macau", 1.0579, "player_pair banker_pair lucky6 lucky7 super_lucky7"),
        ("tiger", 1.4581, "lucky6 small_tiger big_tiger tiger_tie tiger_pair"),
        ("five-treasures", 1.0183, "dragon7 panda8 heavenly9 blazing7 cover_all"),
        ("dai-bacc", 1.0183, "dragon7 ox6 kill"),
        ("egalite", 1.0579, " ".join(f"tie_{total}" for total in range(10))),
    ],
)
def test_built_in_tables(name, banker, further):
    others = {bet: edges("all")[bet] for bet in ["player", "tie", *further.split()]}
    assert edges(name) == {"banker": banker, **others}


def test_variants_written_as_data():
    table = table_of("""
        [bets.lucky6]
        pays = [12, 23]
        [bets.perfect_pair]
        lines = [
            { both = { pair = true, suited = true }, pays = 250 },
            { either = { pair = true, suited = true }, pays = 25 },
        ]
        [bets.nine_over_eight]
        lines = [{ winning_total = 9, losing_total = 8, cards = 6, pays = 200 }]
    """)
    found = [edges(table)[bet] for bet in ("lucky6", "perfect_pair", "nine_over_eight")]
    assert found == [11.6985, 6.6235, 16.6469]


@pytest.mark.parametrize(("bet", "break_even"), [("banker", 2.3707), ("player", 2.6932)])
def test_rebate_on_losses_breaks_even(bet, break_even):
    below, above = (
        price(Shoe(), load_table(rebate=f"{break_even + step:.4f}", rebate_on="lost")).bets[bet].ev
        for step in (-0.0001, 0.0001)
    )
    assert below < 0 < above


@pytest.mark.parametrize(
    ("bet", "counts"),
    [
        ("three_giving_eight", [22_708_577_366_016]),
        ("monkey6", [295_533_789_192_192]),
        ("monkey6_tie", [29_035_119_366_144]),
        ("grand_monkey", [667_474_778_880]),
        ("low_tie", [74_570_116_880_640]),
        ("high_tie", [401_057_309_592_576]),
        (
            "lucky_match",
            [
                356_942_987_520,
                616_417_689_600,
                12_273_961_559_040,
                40_022_630_768_640,
                207_858_985_697_280,
                385_294_498_430_976,
            ],
        ),
    ],
)
def test_winning_counts_of_bets_on_any_card(bet, counts):
    table, sequences = table_of(f"[bets.{bet}]"), 4_998_398_275_503_360
    paid = sum(
        count * (1 + pays) for count, pays in zip(counts, table.bets[bet].payouts, strict=False)
    )
    assert price(Shoe(), table).bets[bet].ev_exact == paid / sequences - 1


def test_a_bet_on_the_number_of_aces():
    lines = ", ".join(
        f'{{ dealt = {{ ranks = "A", count = {aces} }}, pays = {pays} }}'
        for aces, pays in enumerate((1, 3, 20, 40, 60, 100), 1)
    )
    assert edges(table_of(f"bets.aces.lines = [{lines}]"))["aces"] == 16.9845


def test_what_a_rebate_is_paid_on():
    plain = price(Shoe())
    for basis, share in (("staked", 1), ("resolved", 1 - plain.probabilities["tie"])):
        paid = price(Shoe(), load_table(rebate=2, rebate_on=basis)).bets["player"].ev_exact
        assert paid - plain.bets["player"].ev_exact == Fraction(2, 100) * share
