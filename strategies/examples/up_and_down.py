"""A size for any pick: `--strategy against-three:size=up_and_down.py`."""

from strategies import View

CHANGE = {"lost": 1, "pushed": 0, "won": -1}


def size(view: View) -> float:
    """One unit more after a loss, and one fewer after a win, as in d'Alembert's system."""
    # A size is called once for each real bet, so each result is counted once.
    change = CHANGE[view.last.result] if view.last else 0
    units: int = max(1, view.memory.get("units", 1) + change)
    view.memory["units"] = units
    return units * view.unit
