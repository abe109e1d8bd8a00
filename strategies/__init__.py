"""What to bet and how much. Only `View` and `LastBet` are public, for annotating a strategy."""

from pkgutil import extend_path

from strategies.view import LastBet, View

__all__ = ["LastBet", "View"]

# Python prefers this package to a user's plain folder of the same name. Let theirs be found too.
__path__ = extend_path(__path__, __name__)
