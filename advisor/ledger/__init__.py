"""One strategy and its bankroll, round by round: the same live and in backtests."""
