"""Which bets can be beaten, by how much, and with what count."""
