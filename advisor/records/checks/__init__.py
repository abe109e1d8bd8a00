"""What is wrong with recorded rounds, and how to say it."""
