"""Backtests, sweeps and studies over many shoes."""
