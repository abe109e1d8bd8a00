"""The page of an audit."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from advisor.jobs.audit.result import ALARM_LEVEL, AuditFindings, BettorAudit
from advisor.text import counted
from reports import audit_charts as charts
from reports import audit_words as words
from reports import style
from reports.page import Answer, Chart, Section, render


def audit_page(result: AuditFindings, ran: Mapping[str, str]) -> str:
    """It leads with the bettor of most concern, and with any finding about the others."""
    featured, several = words.featured(result), len(result.bettors) > 1
    answers = [
        Answer(
            each.text,
            f"{bettor.name}: {each.label.lower()}" if several else each.label,
            style.SECOND if each.stands_out else None,
            each.remarks,
        )
        for bettor in featured
        for each in words.answers(result, bettor)
        if bettor is featured[0] or each.stands_out
    ]
    sections = []
    if several:
        about = "Those with a finding come first. The timing p-value is the least of their bets'."
        sections.append(Section("All bettors", about, words.bettor_rows(result)))
    for bettor in featured:
        is_first = bettor is featured[0]
        own = _sections(result, bettor, with_answers=not is_first)
        sections += own if is_first else (replace(each, folded=True) for each in own)
    return render(
        "Audit of bets", words.subtitle(result), answers, words.notes(result), sections, ran
    )


def _sections(
    result: AuditFindings, bettor: BettorAudit, *, with_answers: bool
) -> Iterator[Section]:
    said = {
        each.label: " ".join([each.text, *each.remarks]) for each in words.answers(result, bettor)
    }

    def title(text: str) -> str:
        return f"{bettor.name}: {text}" if len(result.bettors) > 1 else text[0].upper() + text[1:]

    about = "Expected profit is each stake times the exact edge of its round. The rest is luck."
    if with_answers:
        about = " ".join(
            text for label, text in said.items() if label != "Timing" or not bettor.timing
        )
    curve = [Chart("", charts.profit(bettor.curve))] if bettor.curve and bettor.bets else []
    yield Section(title("the result"), about, words.result_rows(result, bettor), charts=curve)
    if bettor.timing:
        about = (
            "The edge is what a unit staked is expected to make, given the cards left. The p-value "
            "is the share of records in which stakes chosen without regard to the cards follow it "
            f"as closely. It counts as a finding at {ALARM_LEVEL:g} or less."
        )
        about = said["Timing"] if with_answers else about
        yield Section(title("the timing"), about, words.timing_rows(result, bettor))
    for bet, chart in bettor.charts.items():
        shown, shoes = len(chart.shoes), bettor.timing[bet].shoes
        some = (
            f" Of {counted(shoes, 'shoe')}, {shown} in a row can be seen here."
            if shown < shoes
            else ""
        )
        drawn = [
            Chart("Through one shoe", charts.through_a_shoe(chart, style.bet_colour(bet))),
            Chart(
                "Mean stake, from the worst rounds to the best",
                charts.stake_by_edge(chart, style.bet_colour(bet)),
            ),
        ]
        if shown > 1:
            drawn.append(
                Chart(
                    "Shoe by shoe: a dot is a stake",
                    charts.every_shoe(chart, bettor.timing[bet].usual_edge),
                )
            )
        yield Section(
            title(f"{result.bet_names[bet]} stakes against the edge"),
            f"Stakes that follow the edge rise with it, whatever the round.{some}",
            charts=drawn,
        )
    if bettor.payouts.wrong:
        yield Section(
            title("payouts that differ"),
            "Due is the round's profit by the table's terms. Recorded is the profit that the "
            "payout or the balance implies.",
            words.wrong_payout_rows(result, bettor, words.PAYOUTS_ON_A_PAGE),
        )
