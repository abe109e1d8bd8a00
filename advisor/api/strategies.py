"""The list of built-in strategies."""

from advisor.results.strategies import ListedStrategy, StrategyList
from advisor.staking.catalogue import NAMES, PICKS, SIZES, parameters_of


def list_strategies() -> StrategyList:
    return StrategyList(
        strategies={
            name: ListedStrategy(
                summary=(PICKS.get(name) or SIZES[name]).summary,
                parameters={each.name: each.default for each in parameters_of(name)},
            )
            for name in NAMES
        },
        parameters={each.name: each.meaning for name in NAMES for each in parameters_of(name)},
    )
