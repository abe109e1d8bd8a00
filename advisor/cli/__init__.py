"""The commands. Each parses, calls its job and prints; heavy imports stay inside the command."""
