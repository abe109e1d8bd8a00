"""The options that a journal keeps, so that resuming it brings them back."""

from collections.abc import Mapping

from advisor.staking.specs import absolute_spec

Settings = Mapping[str, str]  # the text of each option, by its keyword

MONEY = ("bankroll", "unit", "when_short", "stop_loss", "win_goal")
COUNT = ("count_bet", "tags", "trigger", "ramp", "count")
KEPT = ("strategy", *MONEY, *COUNT)
NO_STRATEGY = "none"


def merged(saved: Settings, given: Settings) -> dict[str, str]:
    """What is given wins. A strategy given comes with its own money, and a count is given whole."""
    replaced = [*MONEY] if "strategy" in given else []
    if any(key in given for key in COUNT):
        replaced += COUNT
    settings = {key: text for key, text in saved.items() if key in KEPT and key not in replaced}
    settings.update(given)
    if settings.get("strategy") == NO_STRATEGY:
        del settings["strategy"]
    return settings


def to_save(settings: Settings) -> dict[str, str]:
    """In a form that works from any folder."""
    return {k: absolute_spec(text) if k == "strategy" else text for k, text in settings.items()}
