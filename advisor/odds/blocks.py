"""For callers that have yet to import these from their new homes."""

from advisor.game.cases import Floats
from advisor.odds.batch import STATES_WORTH_COMPILING

__all__ = ["STATES_WORTH_COMPILING", "Floats"]
