"""The jobs. Each package holds the options, the work and the result of one command."""
