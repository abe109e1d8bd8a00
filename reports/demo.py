"""The demo's shoe, up to its first positive tie."""

from advisor.jobs.shoe import ShoeReport
from advisor.results import Estimate

from .outline import Answer, Outline, Rows, Section
from .wording import signed_share

_HEADINGS = ("Round", "Last deal: Player | Banker", "Cards unseen", "Banker", "Player", "Tie 8:1")
_ABOUT = "Each figure is what the bet wins (+) or loses (-) on average, out of its stake."


def outline(shoe: ShoeReport, share: Estimate, shoes: int) -> Outline:
    """`share` of so many simulated `shoes` ever offer a positive tie."""
    rounds, rows = shoe.by_round, []
    deals = ["the burn", *(" ".join([*one.player, "|", *one.banker]) for one in rounds)]
    stop = next(at for at, one in enumerate(rounds) if one.offers_edge("tie"))
    for at in sorted({*range(0, stop, 15), *range(stop - 2, stop + 1)}):
        edges = (signed_share(rounds[at].ev[bet]) for bet in ("banker", "player", "tie"))
        rows.append([str(at + 1), deals[at], str(sum(rounds[at].unseen_by_value)), *edges])
    table = Rows(_HEADINGS, rows, highlighted=[len(rows) - 1])
    positive = f"Round {stop + 1}: TIE IS POSITIVE: {signed_share(rounds[stop].ev['tie'])} at 8:1"
    rarity = (
        "This simulated shoe was chosen for that moment. Only about one shoe in "
        f"{1 / share:.0f} ever offers a positive tie at 8:1 ({share:.1%} ± {share.error:.1%} of "
        f"{shoes:,} dealt just now)."
    )
    return Outline(
        "1. A shoe, priced exactly before every round",
        answers=[Answer(positive, tone="good")],
        notes=[rarity],
        sections=[Section("", table=table, lines=[_ABOUT], main=True)],
    )
