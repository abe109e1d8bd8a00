"""Exact prices, for one shoe state and for millions."""
