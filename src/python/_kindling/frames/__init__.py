"""The parts of `DataFrame`, by topic, and what `SparkSession` needs beside it."""
