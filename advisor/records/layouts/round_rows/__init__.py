"""The layout with a row for each round, or for each stake."""
