"""The context, RDDs and shared variables."""
