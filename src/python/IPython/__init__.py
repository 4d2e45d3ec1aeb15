"""The part of IPython that notebooks use to show things."""

from IPython import display as display

version_info = (0, 0, 0, "")
"""Libraries that find this module ask for its version and its shell before they use either."""


def get_ipython() -> None:
    """There is no IPython shell."""
