"""The stakes in a table with a row for each round, or for each stake."""
