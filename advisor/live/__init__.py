"""Live entry and the practice table."""
