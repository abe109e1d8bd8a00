"""Stakes that people really placed: their result, their timing and their payouts."""
