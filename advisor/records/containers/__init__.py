"""From bytes to cells or lines of text."""
