"""The options that a journal keeps, so that resuming it brings them back."""

from collections.abc import Mapping

from advisor.strategy.specs import absolute_spec

Settings = Mapping[str, str]  # the text of each option, by its keyword

MONEY = ("bankroll", "unit", "when_short", "stop_loss", "win_goal")
COUNT = ("count_bet", "tags", "trigger", "ramp", "count")
KEPT = ("strategy", *MONEY, *COUNT)
NAME = "strategy_name"  # a file as it was typed, where "strategy" has its whole path
NO_STRATEGY = "none"


def merged(saved: Settings, given: Settings) -> dict[str, str]:
    """What is given wins. A strategy given comes with its own money, and a count is given whole."""
    replaced = [NAME, *MONEY] if "strategy" in given else []
    if any(key in given for key in COUNT):
        replaced += COUNT
    settings = {key: saved[key] for key in (*KEPT, NAME) if key in saved and key not in replaced}
    settings.update(given)
    if settings.get("strategy") == NO_STRATEGY:
        del settings["strategy"]
    return settings


def to_save(settings: Settings) -> dict[str, str]:
    """In a form that works from any folder."""
    spec = settings.get("strategy")
    if spec is None or (absolute := absolute_spec(spec)) == spec:
        return dict(settings)
    return {**settings, "strategy": absolute, NAME: settings.get(NAME, spec)}
