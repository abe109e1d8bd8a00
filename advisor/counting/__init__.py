"""Ways to count rounds from the unseen cards, one module a method. They know nothing of bets.

docs/mathematics.md derives each formula.
"""
