"""Table files: the built-in ones and users' own."""
