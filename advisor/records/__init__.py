"""Read, check, write and deal shoes."""
