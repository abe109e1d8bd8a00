"""A rebate on a trip's loss: when to quit, and what that is worth, by optimal stopping."""
