"""Every bet's exact edge before every round, as a frame."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Unpack

import polars as pl

from advisor.errors import UsageError
from advisor.game.rounds import States
from advisor.jobs.shoes import ShoesOrFiles, sample_of
from advisor.options import ShoeKeywords
from advisor.pricing.prices import BatchPricer
from advisor.records.write import as_text
from advisor.settings import Settings, parsed, texts


def price_rounds(
    shoes: ShoesOrFiles | None = None,
    *,
    bets: str | Iterable[str] | None = None,
    **options: Unpack[ShoeKeywords],
) -> pl.DataFrame:
    """One row per round: `shoe`, `round`, and under each bet's id its ev before that round.

    It joins to `Shoes.rounds` on the first two columns. Cards that were not recorded count as
    unseen, so a record of winners alone has full-shoe prices throughout.
    """
    Settings(ShoeKeywords, options)
    sample = sample_of(shoes, options)
    table, source = sample.table, sample.source
    ids = list(dict.fromkeys(parsed("bets", texts, bets or table.bets)))
    for taken in {"shoe", "round"}.intersection(ids):
        raise UsageError(f"A bet called {taken!r} cannot have a column of its own. Rename it.")
    pricer = BatchPricer(
        table, [table.bet(bet) for bet in ids], job_rounds=source.estimated_rounds(table)
    )
    names = pl.select(as_text(pl.lit(pl.Series(sample.shoe_names, dtype=pl.String)))).to_series()
    parts = []
    for batch in source.pieces():
        rounds = batch.rounds(table)
        ev = pricer.ev(States.before(rounds, table, suits=pricer.needs_suits))
        places = pl.DataFrame({"shoe": rounds.shoe + 1, "round": rounds.number}).cast(pl.Int32)
        if sample.shoe_names:
            places = places.with_columns(shoe=names.gather(rounds.shoe))
        parts.append(places.hstack(pl.from_numpy(ev, ids, orient="row")))
    return pl.concat(parts, rechunk=True)
