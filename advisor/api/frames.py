"""Results as polars frames."""

from collections.abc import Mapping, Sequence

import polars as pl

from advisor.jobs.backtest.result import StrategyFigures


def summary_frame(
    results: Sequence[StrategyFigures], leading: Sequence[Mapping[str, object]] = ()
) -> pl.DataFrame:
    """A row a result, with each figure that is one number, word or flag. `leading` come first."""
    rows = []
    for place, each in enumerate(results):
        found = each.to_json()
        trips = found.pop("trips") or {}
        found |= {"trips": trips.pop("count", 1), **trips}
        plain = {
            name: value
            for name, value in found.items()
            if not isinstance(value, dict | list)
            and name != "stopped_at"
            and not name.endswith("_interval")
        }
        first = leading[place] if leading else {}
        # A varied setting may share its name with a figure, as `rebate` does.
        rows.append({**first, **{f"total_{k}" if k in first else k: v for k, v in plain.items()}})
    return pl.DataFrame(rows, infer_schema_length=None, strict=False)
