"""Exact prices: the methods that count rounds, the families of bets, and Kelly stakes.

The counting methods (`multisets`, `thirds_first`, `six_cards`, `cells`) know nothing of bets.
docs/reference/mathematics.md derives each formula.
"""
