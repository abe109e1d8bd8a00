"""Finished figures in; one HTML page, or the words and tables for a terminal, out. All private."""

from pkgutil import extend_path

# Python prefers this package to a user's plain folder of the same name. Let theirs be found too.
__path__ = extend_path(__path__, __name__)
