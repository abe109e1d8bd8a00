"""Where shoes end, and the order and numbers of their rounds."""
