"""The prices of the next round of one shoe."""
