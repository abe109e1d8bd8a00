"""Read, check, write and deal shoes.

Reading starts in `loading`. A module of `containers` turns bytes into cells or lines, one of
`layouts` turns those into the rounds of `schema`, and `checks` finds their faults.
"""
