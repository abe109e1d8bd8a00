"""What to bet and how much. Only `View` and `LastBet` are public, for annotating a strategy."""

from strategies.view import LastBet, View

__all__ = ["LastBet", "View"]
