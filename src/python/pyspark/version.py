"""The release of PySpark whose API this follows."""

__version__ = "4.1.2"
