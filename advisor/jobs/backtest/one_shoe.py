"""One shoe of a record, with each bet's price before each round."""

from advisor.errors import UsageError, did_you_mean
from advisor.execution.sources import Sample
from advisor.game.bets import Bet
from advisor.game.limits import is_open
from advisor.game.roads import all_roads
from advisor.game.rules import WINNERS
from advisor.game.states import States
from advisor.jobs.shoe.result import BetInShoe, RoadMark, ShoeFindings, ShoeRound
from advisor.odds.batch import BatchPricer
from advisor.settings import setting
from advisor.text import quoted

# More than any real shoe has; a record without shoe marks can run to millions.
_MOST_ROUNDS = 250


def find_shoe(sample: Sample, wanted: str | int | None, keyword: str = "shoe") -> int:
    """The index of the shoe with this id or, where ids are not numbers, at this place from 1."""
    shoes, name, names = len(sample.source), str(wanted), sample.shoe_names
    if wanted is None:
        return shoes - 1
    if name in names:
        return names.index(name)
    is_place = name.isdecimal() and len(name) < 11 and 1 <= int(name) <= shoes
    if is_place and not (names and names[0].isdecimal()):
        return int(name) - 1
    hint = did_you_mean(name, names[:20]) if names else f"Choose from 1 to {shoes:,}."
    raise UsageError(f"{setting(keyword)}: there is no shoe {quoted(name)} to show. {hint}")


def shoe_findings(sample: Sample, index: int) -> ShoeFindings:
    table, bets = sample.table, list(sample.table.bets.values())
    rounds, pricer = sample.source.part(index, index + 1).rounds(table), BatchPricer(table, bets)
    states = States.before(rounds, table.decks, suits=pricer.needs_suits)[:_MOST_ROUNDS]
    evs, winners = pricer.ev(states), [WINNERS[each] for each in rounds.winner[:_MOST_ROUNDS]]
    played = tuple(
        ShoeRound(
            round=number,
            player=tuple(map(str, rounds.hands(row).player)),
            banker=tuple(map(str, rounds.hands(row).banker)),
            winner=winners[row],
            unseen_by_value=tuple(states.values[row].tolist()),
            ev=dict(zip(table.bets, evs[row].tolist(), strict=True)),
            closed=tuple(bet.id for bet in bets if not is_open(bet.last_round, number)),
        )
        for row, number in enumerate(rounds.number[:_MOST_ROUNDS].tolist())
    )
    banker, player, tie = (int((rounds.winner == each).sum()) for each in range(len(WINNERS)))
    return ShoeFindings(
        shoe=sample.shoe_names[index] if sample.shoe_names else str(index + 1),
        table=table.name,
        has_cards=rounds.tracks_cards,
        rounds=len(rounds),
        banker=banker,
        player=player,
        tie=tie,
        bets={bet.id: _bet_in_shoe(bet, played) for bet in bets},
        by_round=played,
        roads={
            road: tuple(RoadMark(**mark._asdict()) for mark in marks)
            for road, marks in all_roads(winners).items()
        },
        notes=sample.notes,
        place=index + 1,
        shoes=len(sample.source),
    )


def _bet_in_shoe(bet: Bet, played: tuple[ShoeRound, ...]) -> BetInShoe:
    while_open = [each for each in played if bet.id not in each.closed]
    best = max(while_open, key=lambda each: each.ev[bet.id], default=None)
    return BetInShoe(
        name=bet.name,
        pays=bet.payout_text,
        positive_rounds=sum(each.offers_edge(bet.id) for each in played),
        best_ev=best.ev[bet.id] if best else None,
        best_round=best.round if best else None,
    )
