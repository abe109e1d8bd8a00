"""A whole strategy with a parameter: `--strategy against_streak.py:length=4`."""

from strategies import View


def strategy(view: View, length: int = 3) -> dict[str, float] | None:
    """Bet one unit against any streak of this length or more."""
    if not view.roads.big:
        return None
    side, streak = view.roads.big[-1]
    if streak < length:
        return None
    return {"player" if side == "banker" else "banker": view.unit}
