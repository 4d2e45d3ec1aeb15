"""The files that Python shares with Spark's readers and writers."""
