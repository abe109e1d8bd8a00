"""Strategies: built in, as a system, or in Python. `specs` makes one; `protocol` is its shape."""
