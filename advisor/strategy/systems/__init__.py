"""Betting systems written as data: a file, a dict or the keys of a spec. None is run as code."""
