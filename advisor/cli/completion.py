"""What the shell offers for an option's value. With no offer it falls back to file names."""

from collections.abc import Callable


def _strategies(incomplete: str) -> list[str]:
    from advisor.strategy.library import list_strategies

    return [name for name in list_strategies().strategies if name.startswith(incomplete)]


def _tables(incomplete: str) -> list[str]:
    from advisor.tables.layers import built_in_names

    return [name for name in built_in_names() if name.startswith(incomplete)]


# By the placeholder that the option has in the help.
COMPLETERS: dict[object, Callable[[str], list[str]]] = {"SPEC": _strategies, "NAME|FILE": _tables}
