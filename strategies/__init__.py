"""The library to read and copy from: system files in `systems`, and Python in `examples`.

`View` and `LastBet` are here for annotating a strategy. `advisor` never imports this package.
"""

from pkgutil import extend_path

from advisor.strategy.view import LastBet, View

__all__ = ["LastBet", "View"]

# Python prefers this package to a user's plain folder of the same name. Let theirs be found too.
__path__ = extend_path(__path__, __name__)
