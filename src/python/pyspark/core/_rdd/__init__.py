"""The methods of `RDD`, by topic. Each class extends the one before it."""
