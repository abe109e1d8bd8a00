"""Figures as words and table rows. The terminal and the page both use these, so they agree."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

Figures = Mapping[str, Any]
Format = Callable[[Any], str]

NOTHING = "–"


class Rows(NamedTuple):
    """A table of text. The first cell of a row is its label; `hints` explains labels."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    hints: Mapping[str, str] | None = None


def formatted(spec: str) -> Format:
    return lambda value: (
        NOTHING if value is None else format(value + 0, spec if value else spec.lstrip("+"))
    )


money, signed_money, whole = formatted(",.2f"), formatted("+,.2f"), formatted(",.0f")
share, signed_share = formatted(".2%"), formatted("+.2%")
units, plain = formatted("+,.4f"), formatted(",.2f")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_interval(value: Any, interval: Sequence[Any] | None, form: Format) -> str:
    if value is None or not interval:
        return form(value)
    return f"{form(value)} ({form(interval[0])} to {form(interval[1])})"


def settings_text(settings: Figures) -> str:
    return ", ".join(f"{key}={setting_text(value)}" for key, value in settings.items())


def setting_text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"


def backtest_subtitle(result: Figures) -> str:
    size = f"{plural(result['shoes'], 'shoe')}, {plural(result['rounds'], 'round')}"
    return f"{size} ({result['data']}), table {result['table']}"


def sweep_subtitle(result: Figures) -> str:
    size = f"{plural(len(result['results']), 'setting')} on {plural(result['shoes'], 'shoe')}"
    return f"{size} ({result['data']})"


def sweep_verdict(result: Figures) -> str:
    again = result["winner_on_unseen"]
    if not any(each["bets"] for each in result["results"]):
        return f"No setting is best. {result['winner']['verdict']}"
    sentence = again["verdict"]
    return (
        f"Best by {result['by'].replace('_', ' ')}: {settings_text(again['settings'])}. On "
        f"{plural(result['unseen_shoes'], 'unseen shoe')} it {sentence[0].lower()}{sentence[1:]}"
    )


def shoe_title(story: Figures) -> str:
    name: str = story["shoe"]
    return name if name.lower().startswith("shoe") else f"Shoe {name}"


def shoe_verdict(story: Figures) -> str:
    if not story["has_cards"]:
        return "This shoe was recorded without cards, so every price stays that of a full shoe."
    positive = [bet for bet in story["bets"].values() if bet["positive_rounds"]]
    if not positive:
        return "No bet was ever positive in this shoe."
    best = max(positive, key=lambda bet: bet["best_ev"])
    rounds = sum(max(each["ev"].values()) > 0 for each in story["by_round"])
    return (
        f"Some bet was positive before {rounds} of {plural(len(story['by_round']), 'round')}. "
        f"The best was {best['name']}, at {best['best_ev']:+.2%} before round {best['best_round']}."
    )
