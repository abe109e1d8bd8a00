"""From cells or lines of text to rounds."""
