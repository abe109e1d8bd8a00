"""How people write cards, winners, headings and amounts."""
