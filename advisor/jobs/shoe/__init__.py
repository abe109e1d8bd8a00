"""The report on one shoe."""
