"""What every long job shares: its shoes, its workers, and error bars from their sums."""
