"""Finished figures in; one HTML page, or the words and tables for a terminal, out. All private."""
