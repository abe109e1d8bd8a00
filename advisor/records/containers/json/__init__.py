"""JSON and JSON Lines, with rounds at any depth."""
