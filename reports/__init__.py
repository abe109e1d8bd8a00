"""Each job's outline and sentences, and the renderers that draw an outline. All private."""

from pkgutil import extend_path

# Python prefers this package to a user's plain folder of the same name. Let theirs be found too.
__path__ = extend_path(__path__, __name__)
