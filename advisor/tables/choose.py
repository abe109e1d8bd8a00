"""Choose a table from a job's options."""

from collections.abc import Mapping

from advisor.errors import UsageError
from advisor.game.shoe import MAX_DECKS
from advisor.game.table import Table
from advisor.options import TableKeywords
from advisor.settings import Number, Settings, picked, setting, texts, whole
from advisor.tables.load import load_table
from advisor.text import quoted

parse_decks = whole(1, MAX_DECKS)


def parse_payouts(given: object) -> Mapping[str, Number]:
    """Payouts by bet, from a mapping or from texts such as `tie=9`."""
    if isinstance(given, Mapping):
        return given
    payouts = {}
    for change in texts(given):
        bet, equals, payout = change.partition("=")
        if not equals:
            example = setting("pays", {"tie": 9})
            raise UsageError(f"write it as in {example}, not {quoted(change)}.")
        payouts[bet.strip().lower()] = payout.strip()
    return payouts


def choose_table(given: Mapping[str, object], default: Table | None = None) -> Table:
    """The table that a job's keywords ask for.

    `default`, such as a journal's own table, stands in when none is named.
    """
    terms = Settings(TableKeywords, picked(given, TableKeywords))
    named = terms["table"]
    table = load_table(
        default or "standard" if named is None else named,
        decks=terms["decks"],
        pays=terms["pays"],
        commission=terms["commission"],
        rebate=terms["rebate"],
        rebate_on=terms["rebate_on"],
        cut_card=terms["cut"],
    )
    if "rebate_on" in terms and "rebate" not in terms and not table.rebate.rate:
        raise UsageError(
            f"{setting('rebate_on')}: there is no rebate. Add one, as in {setting('rebate', 1.2)}."
        )
    return table
