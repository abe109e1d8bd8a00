"""The sweep: one strategy over a grid of settings."""
