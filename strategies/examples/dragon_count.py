"""A strategy that counts cards: `--table ez --strategy dragon_count.py`."""

from strategies import View

TAGS = (0, 0, 0, -1, -1, -1, -1, 2, 2, 0)  # ace to ten, as published by Eliot Jacobson


def strategy(view: View, trigger: float = 4.0) -> dict[str, float] | None:
    """Bet one unit on Dragon 7 when the true count is at the trigger or above."""
    return {"dragon7": view.unit} if view.true_count(TAGS) >= trigger else None
