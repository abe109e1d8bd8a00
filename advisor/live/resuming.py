"""The options that a journal keeps, so that resuming it brings them back."""

from collections.abc import Mapping

from advisor.live.options import KeptCountKeywords, SavedKeywords
from advisor.options import MoneyKeywords
from advisor.settings import declared
from advisor.strategy.specs import absolute_spec

SavedSettings = Mapping[str, str]  # the text of each option, by its keyword

MONEY, COUNT = tuple(declared(MoneyKeywords)), tuple(declared(KeptCountKeywords))
KEPT = tuple(declared(SavedKeywords))
NAME = "strategy_name"  # the file name as typed, where "strategy" holds its absolute path
NO_STRATEGY = "none"


def merge_settings(saved: SavedSettings, given: SavedSettings) -> dict[str, str]:
    """Given settings override saved ones. A given strategy also discards the saved money settings,
    and any given count setting discards the whole saved count.
    """
    replaced = [NAME, *MONEY] if "strategy" in given else []
    if any(key in given for key in COUNT):
        replaced += COUNT
    settings = {key: saved[key] for key in (*KEPT, NAME) if key in saved and key not in replaced}
    settings.update(given)
    if settings.get("strategy") == NO_STRATEGY:
        del settings["strategy"]
    return settings


def settings_to_save(settings: SavedSettings) -> dict[str, str]:
    """The settings with an absolute strategy path, so that they work from any folder."""
    spec = settings.get("strategy")
    if spec is None or (absolute := absolute_spec(spec)) == spec:
        return dict(settings)
    return {**settings, "strategy": absolute, NAME: settings.get(NAME, spec)}
