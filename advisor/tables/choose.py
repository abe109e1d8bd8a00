"""From the table keywords to a table."""

from collections.abc import Mapping, Sequence

from advisor.errors import UsageError
from advisor.game.shoe import MAX_DECKS
from advisor.game.table import Table
from advisor.options import TableKeywords
from advisor.settings import Number, setting, whole_number
from advisor.tables.load import load_table
from advisor.text import quoted


def choose_table(given: TableKeywords, default: Table | None = None) -> Table:
    """The table asked for. `default`, such as a journal's own, stands in when none is named."""
    named, decks, rebate = given.get("table"), given.get("decks"), given.get("rebate")
    table = load_table(
        named if named is not None else default or "standard",
        decks=None if decks is None else whole_number("decks", decks, 1, MAX_DECKS),
        pays=_payouts(given.get("pays") or {}),
        commission=given.get("commission"),
        rebate=rebate,
        rebate_on=given.get("rebate_on"),
        cut_card=given.get("cut"),
    )
    if given.get("rebate_on") and rebate is None and not table.rebate.rate:
        raise UsageError(
            f"{setting('rebate_on')}: there is no rebate. Add one, as in {setting('rebate', 1.2)}."
        )
    return table


def _payouts(given: Mapping[str, Number] | Sequence[str]) -> Mapping[str, Number]:
    if isinstance(given, Mapping):
        return given
    payouts = {}
    for change in [given] if isinstance(given, str) else given:
        bet, equals, payout = change.partition("=")
        if not equals:
            example = setting("pays", {"tie": 9})
            raise UsageError(f"{setting('pays')}: write it as in {example}, not {quoted(change)}.")
        payouts[bet.strip().lower()] = payout.strip()
    return payouts
