"""A strategy said back in plain English, under headings."""

from collections.abc import Sequence

from advisor.strategy.library import Explanation


def explained(strategy: Explanation) -> dict[str, list[str]]:
    """Sentences by heading. A heading with nothing to say is left out."""
    examples = [
        f"{run}: {_stakes(stakes, strategy)}"
        for run, stakes in (
            ("If every bet loses", strategy.stakes_if_losing),
            ("If every bet wins even money", strategy.stakes_if_winning),
        )
        if stakes
    ]
    parts = {
        "What it bets": [*strategy.pick],
        "How much": [*strategy.stake, *examples],
        "Shoe by shoe": [*strategy.shoe],
    }
    return {heading: sentences for heading, sentences in parts.items() if sentences}


def _stakes(stakes: Sequence[float], strategy: Explanation) -> str:
    listed = ", ".join(f"{stake:.12g}" for stake in stakes)
    return f"{listed}…" if len(stakes) == strategy.example_bets else f"{listed}, and it stops."
