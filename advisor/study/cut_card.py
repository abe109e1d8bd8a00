"""Profit against the position of the cut card."""

from typing import Any

import numpy as np

from advisor.game.table import Table
from advisor.odds.blocks import Floats
from advisor.results.base import Estimate
from advisor.study.measure import Measured


def with_errors(**estimates: Estimate | None) -> dict[str, Any]:
    errors = {name: None if each is None else each.error for name, each in estimates.items()}
    return {**estimates, "standard_errors": errors}


def _mean_and_error(sums: Floats, shoes: int) -> tuple[Floats, Floats]:
    mean, square = sums / shoes
    return mean, np.sqrt(np.maximum(square - mean**2, 0) / max(shoes - 1, 1))


def cut_curve(table: Table, measured: Measured, shoes: int) -> list[dict[str, Any]]:
    curves = {
        name: _mean_and_error(measured.series[f"{name}_by_cut"], shoes)
        for name in ("perfect", "count", "net")
        if f"{name}_by_cut" in measured.series
    }
    cuts = {*range(6, 26, 4), *range(26, 52 * table.decks * 3 // 4 + 1, 13), table.cut_card}
    points = []
    for cut in sorted(cut for cut in cuts if cut <= table.deepest_cut):
        estimates = {
            name: Estimate(float(mean[cut]), float(error[cut]) if shoes > 1 else None)
            for name, (mean, error) in curves.items()
        }
        points.append({"cut_card": cut} | with_errors(**estimates))
    return points


def not_worth_from(table: Table, measured: Measured, shoes: int, worth: float) -> dict[str, Any]:
    """The deepest cut card at which even perfect play earns less than `worth` units a shoe."""
    sums = measured.series.get("net_by_cut", measured.series["perfect_by_cut"])
    mean, error = _mean_and_error(sums[:, : table.deepest_cut + 1], shoes)

    def crossing(errors: int) -> int | None:
        too_little = np.flatnonzero(mean + errors * error < worth)
        return int(too_little[0]) if len(too_little) else None

    interval = [crossing(-2), crossing(2)] if shoes > 1 else None
    return {"not_worth_from_cut": crossing(0), "not_worth_from_cut_interval": interval}
