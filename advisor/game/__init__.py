"""The game itself: cards, drawing rules, shoes, bets, tables and money."""
