"""The options that a journal keeps, so that resuming it brings them back."""

from collections.abc import Mapping

from advisor.live.options import KeptCountKeywords, SavedKeywords
from advisor.options import MoneyKeywords
from advisor.settings import declared
from advisor.strategy.specs import absolute_spec

SavedSettings = Mapping[str, str]  # the text of each option, by its keyword

MONEY, COUNT = tuple(declared(MoneyKeywords)), tuple(declared(KeptCountKeywords))
KEPT = tuple(declared(SavedKeywords))
NAME = "strategy_name"  # a file as it was typed, where "strategy" has its whole path
NO_STRATEGY = "none"


def merged(saved: SavedSettings, given: SavedSettings) -> dict[str, str]:
    """What is given wins. A strategy given comes with its own money, and a count is given whole."""
    replaced = [NAME, *MONEY] if "strategy" in given else []
    if any(key in given for key in COUNT):
        replaced += COUNT
    settings = {key: saved[key] for key in (*KEPT, NAME) if key in saved and key not in replaced}
    settings.update(given)
    if settings.get("strategy") == NO_STRATEGY:
        del settings["strategy"]
    return settings


def to_save(settings: SavedSettings) -> dict[str, str]:
    """In a form that works from any folder."""
    spec = settings.get("strategy")
    if spec is None or (absolute := absolute_spec(spec)) == spec:
        return dict(settings)
    return {**settings, "strategy": absolute, NAME: settings.get(NAME, spec)}
