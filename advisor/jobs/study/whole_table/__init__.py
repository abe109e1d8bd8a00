"""The study of a whole table: its exposure in money, one count for it, and its protections."""
