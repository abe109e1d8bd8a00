"""The study of one bet: its counts, what they earn, and where the cut card stops them."""
