"""Brute force, sharing no code or data with the product. A card is (rank 1-13, suit 0-3)."""

from collections import Counter
from fractions import Fraction
from itertools import permutations
from math import perm

# Rows: Banker's total. Columns: Player's third card, 0 to 9.
BANKER_CHART = [
    "DDDDDDDDDD",
    "DDDDDDDDDD",
    "DDDDDDDDDD",
    "DDDDDDDD-D",
    "--DDDDDD--",
    "----DDDD--",
    "------DD--",
    "----------",
]


def points(hand):
    return sum(rank for rank, _ in hand if rank < 10) % 10


def play(cards):
    """Both hands. Raises IndexError if the cards run out."""
    player, banker = [cards[0], cards[2]], [cards[1], cards[3]]
    p, b = points(player), points(banker)
    if p > 7 or b > 7:
        return player, banker
    if p > 5:
        return player, banker + ([cards[4]] if b < 6 else [])
    draws = BANKER_CHART[b][points([cards[4]])] == "D"
    return [*player, cards[4]], banker + ([cards[5]] if draws else [])


def _deals(shoe, dealt):
    left = Counter(shoe)

    def walk(cards, ways):
        try:
            hands = play(cards)
        except IndexError:
            for card, copies in list(left.items()):
                if copies:
                    left[card] -= 1
                    yield from walk([*cards, card], ways * copies)
                    left[card] += 1
        else:
            yield *hands, ways, len(cards) - len(dealt)

    return walk(list(dealt), 1)


def deals(shoe):
    """Every way the round can go from these cards, with its chance."""
    return (
        (p, b, Fraction(ways, perm(len(shoe), drawn))) for p, b, ways, drawn in _deals(shoe, ())
    )


def winner(player, banker):
    lead = points(player) - points(banker)
    return "player" if lead > 0 else "banker" if lead < 0 else "tie"


def chances(shoe, dealt=()):
    found = dict.fromkeys(("banker", "player", "tie"), Fraction(0))
    counted = Counter()
    for player, banker, ways, drawn in _deals(shoe, dealt):
        counted[winner(player, banker), drawn] += ways
    for (side, drawn), ways in counted.items():
        found[side] += Fraction(ways, perm(len(shoe), drawn))
    return found


def _pair(hand):
    return hand[0][0] == hand[1][0]


def _suited(hand):
    return hand[0][1] == hand[1][1]


def opening_profits(player, banker):
    def match(hand):
        royal = {hand[0][0], hand[1][0]} == {12, 13}
        return (25 if royal else Fraction(5, 2)) if _suited(hand) else -1

    pairs = _pair(player) + _pair(banker)
    return {
        "player_pair": 11 if _pair(player) else -1,
        "banker_pair": 11 if _pair(banker) else -1,
        "either_pair": 5 if pairs else -1,
        "perfect_pair": 25 if player[0] == player[1] or banker[0] == banker[1] else -1,
        "tiger_pair": 100 if pairs == 2 and player[0][0] == banker[0][0] else (-1, 4, 20)[pairs],
        "player_match": match(player),
        "banker_match": match(banker),
    }


def any_card_profits(player, banker):
    ranks = [rank for rank, _ in (*player, *banker)]
    tie, low = points(player) == points(banker), not {6, 7, 8, 9} & set(ranks)
    monkey = len(ranks) == 6 and player[2][0] <= 10 < banker[2][0]
    most, next_most, *_ = [*sorted(Counter(ranks).values(), reverse=True), 0]
    matched = {
        6: 250,
        5: 250,
        4: 30,
        3: {3: 100, 2: 15, 1: 6}.get(next_most),
        2: 4 * (next_most == 2),
    }
    wins = {
        "three_giving_eight": 200 * (points(banker[:2]) == 3 and points(player[2:]) == 8),
        "monkey6": 12 * monkey,
        "monkey6_tie": 150 * (monkey and tie),
        "grand_monkey": 6000 * (len(ranks) == 6 and min(ranks) > 10),
        "low_tie": 55 * (tie and low),
        "high_tie": 10 * (tie and not low),
        "lucky_match": matched.get(most),
    }
    return {bet: pays or -1 for bet, pays in wins.items()}


def profits(player, banker):
    """Profit per unit on every bet of the `all` table."""
    p, b, cards = points(player), points(banker), len(player) + len(banker)
    natural = any(len(hand) == 2 and points(hand) > 7 for hand in (player, banker))
    lead = (p > b) - (p < b)
    dragon, six = b == 7 > p and len(banker) == 3, b == 6 > p
    nines = sum(len(hand) == 3 and points(hand) == 9 for hand in (player, banker))
    blazing = (p == b == 7) * {4: 50, 5: 0, 6: 200}[cards]

    def bonus(margin):
        if natural:
            return (margin > 0) - (margin < 0)
        return {9: 30, 8: 10, 7: 6, 6: 4, 5: 2, 4: 1}.get(margin, -1)

    wins = {
        "tie": 8 * (p == b),
        "dragon7": 40 * dragon,
        "panda8": 25 * (p == 8 > b and len(player) == 3),
        "lucky6": six * (12 if len(banker) == 2 else 20),
        "small_tiger": 22 * (six and len(banker) == 2),
        "big_tiger": 50 * (six and len(banker) == 3),
        "tiger_tie": 35 * (p == b == 6),
        "lucky7": (p == 7 > b) * (6 if len(player) == 2 else 15),
        "super_lucky7": (p == 7 and b == 6) * {4: 30, 5: 40, 6: 100}[cards],
        "small": Fraction(3, 2) * (cards == 4),
        "big": Fraction(54, 100) * (cards > 4),
        "natural9_over8": 50 * (cards == 4 and {p, b} == {8, 9}),
        "small7": 15 * (p == 7 > b and len(player) == 2),
        "big7": 30 * (p == 7 > b and len(player) == 3),
        "ox6": 40 * (p == 6 > b and len(player) == 3),
        "heavenly9": (0, 10, 75)[nines],
        "blazing7": blazing,
        "cover_all": 6 * bool(dragon or (p == 8 > b and len(player) == 3) or nines or blazing),
        "kill": 30 * ((p == 6 <= b and len(player) == 3) or (b == 7 <= p and len(banker) == 3)),
        "quik": {0: 50, 18: 25}.get(p + b, int(p + b <= 3 or p + b >= 15)),
    }
    for side, hand in (("player", player), ("banker", banker)):
        for total in (8, 9):
            wins[f"{side}_natural{total}"] = 9 * (len(hand) == 2 and points(hand) == total)
    for total, pays in enumerate((150, 215, 225, 200, 120, 110, 45, 45, 80, 80)):
        wins[f"tie_{total}"] = pays * (p == b == total)
    return {
        "banker": Fraction(19, 20) if b > p else -lead,
        "player": lead,
        "banker_ez": 0 if dragon else -lead,
        "banker_no_commission": Fraction(1, 2) if six else -lead,
        "player_bonus": bonus(p - b),
        "banker_bonus": bonus(b - p),
        **{bet: pays or -1 for bet, pays in wins.items()},
        **opening_profits(player, banker),
        **any_card_profits(player, banker),
    }


def evs(shoe):
    found = Counter()
    for player, banker, chance in deals(shoe):
        for bet, profit in profits(player, banker).items():
            found[bet] += chance * profit
    return dict(found)


def opening_evs(shoe, profits_of=opening_profits):
    found = Counter()
    for four in permutations(shoe, 4):
        for bet, profit in profits_of(four[:2], four[2:]).items():
            found[bet] += profit
    return {bet: Fraction(total) / perm(len(shoe), 4) for bet, total in found.items()}
