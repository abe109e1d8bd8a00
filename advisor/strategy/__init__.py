"""Strategies: what each declares about itself, and how the ledger plays it."""
