"""Every count that is reported, against one made round by round."""

from collections import Counter
from itertools import groupby, pairwise

import pytest

import advisor
from advisor.game.roads import derived_road

LETTER = {"banker": "B", "player": "P", "tie": "T"}
ASKED = ["BPBPB", "PPPPPP"]


@pytest.fixture(scope="module")
def shoes():
    # More than one batch, so that the pieces have to add up.
    return advisor.simulate_shoes(260, seed=3, decks=2)


@pytest.fixture(scope="module")
def result(shoes):
    return advisor.run_patterns(shoes, after=ASKED)


@pytest.fixture(scope="module")
def rounds(shoes):
    return [shoe.to_dicts() for shoe in shoes.rounds.partition_by("shoe")]


@pytest.fixture(scope="module")
def cards(rounds):
    return ["".join(LETTER[dealt["winner"]] for dealt in shoe) for shoe in rounds]


def test_winners_chops_and_streaks(result, cards):
    decisions = [card.replace("T", "") for card in cards]
    for winner, letter in LETTER.items():
        assert result.winners[winner].observed == "".join(cards).count(letter)
    assert result.banker_share.out_of == len("".join(decisions))
    changes = [a != b for shoe in decisions for a, b in pairwise(shoe)]
    assert (result.chops.observed, result.chops.out_of) == (sum(changes), len(changes))

    streaks = [[(side, len(list(run))) for side, run in groupby(shoe)] for shoe in decisions]
    by_kind = Counter((side, min(length, 8)) for shoe in streaks for side, length in shoe)
    for winner, counts in result.streaks.items():
        assert [count.observed for count in counts] == [
            by_kind[LETTER[winner], n] for n in range(1, 9)
        ]
    longest = [max(length for _, length in shoe) for shoe in streaks]
    assert result.longest_streak.observed == max(longest)
    for length, count in result.shoes_with_streak.items():
        assert count.observed == sum(streak >= length for streak in longest)


def test_what_followed_each_pattern(result, cards):
    assert len(result.after) == 30 + len(ASKED)
    pasts = [(card[:at].replace("T", ""), won) for card in cards for at, won in enumerate(card)]
    for pattern, followed in result.to_json()["after"].items():
        won = Counter(letter for past, letter in pasts if past.endswith(pattern))
        assert followed == {"times": won.total(), **{name: won[LETTER[name]] for name in LETTER}}
        # Two decks: Banker wins 45.9073% of rounds and Player 44.6508%.
        expected = (won["B"] + won["P"]) * 45.9073 / (45.9073 + 44.6508)
        assert result.banker_after[pattern].expected == pytest.approx(expected, rel=1e-5)


def test_what_followed_each_colour(result, rounds):
    for back, by_colour in enumerate(result.roads.values(), 1):
        roads = (derived_road([dealt["winner"] for dealt in shoe], back) for shoe in rounds)
        pairs = Counter((a.kind, b.kind) for road in roads for a, b in pairwise(road))
        for colour, count in by_colour.items():
            assert count.observed == pairs[colour, colour]
            assert count.out_of == pairs[colour, "red"] + pairs[colour, "blue"]
            assert count.expected == pytest.approx(count.out_of / 2, rel=0.005)


def test_the_cards_against_each_rounds_exact_chances():
    shoes = advisor.simulate_shoes(2, seed=5, table="all")
    seen, observed, expected = Counter(), Counter(), Counter()
    full = advisor.price(advisor.Shoe(8)).probabilities

    def add(key, hit, chance):
        observed[key] += hit
        expected[key] += float(chance)

    for frame in shoes.rounds.partition_by("shoe"):
        shoe = advisor.Shoe(8)
        for row in frame.to_dicts():
            shoe = shoe.without(row["burn"] or "")
            prices = advisor.price(shoe, "all")
            chance = {bet: bet_price.win_probability for bet, bet_price in prices.bets.items()}
            for hand in ("player", "banker"):
                first, second = map(advisor.Card.parse, row[hand].split()[:2])
                natural = chance[f"{hand}_natural8"] + chance[f"{hand}_natural9"]
                add(("naturals", hand), (first.value + second.value) % 10 >= 8, natural)
                add(("pairs", hand), first.rank == second.rank, chance[f"{hand}_pair"])
            now = prices.probabilities
            mood = "favoured" if now["tie"] > full["tie"] else "unfavoured"
            add(("results", f"tie_{mood}"), row["winner"] == "tie", now["tie"])
            if row["winner"] != "tie":
                banker, usual = (
                    chances["banker"] / (1 - chances["tie"]) for chances in (now, full)
                )
                mood = "favoured" if banker > usual else "unfavoured"
                add(("results", f"banker_{mood}"), row["winner"] == "banker", banker)
            shoe = shoe.without(f"{row['player']} {row['banker']}")
            dealt = f"{row['burn'] or ''} {row['player']} {row['banker']}"
            seen.update(card[0] for card in dealt.split())

    found = advisor.run_patterns(shoes).cards
    assert len(expected) == 8
    for (group, key), mean in expected.items():
        count = getattr(found, group)[key]
        assert (count.observed, count.expected) == (observed[group, key], pytest.approx(mean))
    assert {rank: count.observed for rank, count in found.ranks.items()} == seen
    assert found.ranks["9"].expected == pytest.approx(seen.total() / 13)


def test_expected_streaks_are_the_known_ones_for_eight_decks():
    result = advisor.run_patterns(simulate=2000, seed=1, cut=16, winners_only=True)
    assert result.banker_share.expected / result.banker_share.out_of == pytest.approx(0.506825)
    a_shoe = [count.expected / 2000 for count in result.streaks["banker"][:5]]
    assert a_shoe == pytest.approx([9.28, 4.64, 2.32, 1.16, 0.58], rel=0.003)
    reaching = [count.expected / 2000 for count in result.shoes_with_streak.values()]
    assert reaching == pytest.approx([0.694, 0.237, 0.0626, 0.0156], rel=0.01)


def test_expected_values_respect_the_ends_of_shoes(tmp_path):
    file = tmp_path / "short.csv"
    file.write_text("shoe,winner\n" + "".join(f"{n},B\n{n},T\n{n},B\n" for n in range(10)))
    result = advisor.run_patterns(file)
    assert (result.longest_streak.observed, result.longest_streak.high) == (2, 2)
    assert [comparison.expected for comparison in result.streaks["banker"][:3]] == pytest.approx(
        [10 * 2 * 0.506825 * 0.493175, 10 * 0.506825**2, 0], rel=1e-5
    )
    assert result.after["B"].to_json() == {"times": 20, "banker": 10, "player": 0, "tie": 10}
    assert result.after["BB"].times == 0
