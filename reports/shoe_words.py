"""One shoe's sentences and tables."""

from advisor.jobs.shoe.result import BetInShoe, ShoeFindings, ShoeRound
from advisor.text import counted
from reports.wording import Rows, signed_share, whole


def shoe_title(result: ShoeFindings) -> str:
    return result.shoe if result.shoe.lower().startswith("shoe") else f"Shoe {result.shoe}"


def shoe_verdict(result: ShoeFindings) -> str:
    if not result.has_cards:
        return "This shoe was recorded without cards, so every price stays that of a full shoe."
    best = _best_first(result)[0]
    if not best.positive_rounds:
        any_closed = any(each.closed for each in result.by_round)
        return f"No bet was ever positive in this shoe{' while it was open' if any_closed else ''}."
    rounds = sum(any(map(each.offers_edge, each.ev)) for each in result.by_round)
    return (
        f"Some bet was positive before {rounds} of {counted(len(result.by_round), 'round')}. "
        f"The best was {best.name}, at {signed_share(best.best_ev)} before round {best.best_round}."
    )


def shoe_rows(result: ShoeFindings) -> Rows:
    rows = [
        [
            bet.name,
            bet.pays,
            whole(bet.positive_rounds),
            signed_share(bet.best_ev),
            whole(bet.best_round),
        ]
        for bet in _best_first(result)
    ]
    return Rows(["Bet", "Pays", "Rounds positive", "Best edge", "Before round"], rows)


def round_rows(result: ShoeFindings) -> Rows:
    if not result.has_cards:
        return Rows(
            ["Round", "Winner"], [[str(r.round), r.winner.title()] for r in result.by_round]
        )
    rows = [
        [
            str(each.round),
            " ".join(each.player),
            " ".join(each.banker),
            each.winner.title(),
            _positive_bets(result, each),
        ]
        for each in result.by_round
    ]
    return Rows(["Round", "Player", "Banker", "Winner", "Positive"], rows)


def _positive_bets(result: ShoeFindings, played: ShoeRound) -> str:
    bets = sorted(filter(played.offers_edge, played.ev), key=lambda bet: -played.ev[bet])
    named = ", ".join(f"{result.bets[bet].name} {signed_share(played.ev[bet])}" for bet in bets[:2])
    return f"{named} and {len(bets) - 2} more" if len(bets) > 2 else named


def _best_first(result: ShoeFindings) -> list[BetInShoe]:
    return sorted(result.bets.values(), key=lambda bet: (bet.best_ev is None, -(bet.best_ev or 0)))
