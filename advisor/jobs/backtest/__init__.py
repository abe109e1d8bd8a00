"""Strategies played over many shoes: backtests and sweeps, their figures and verdicts."""
