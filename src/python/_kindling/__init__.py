"""What `pyspark` and `kindling` rest on. None of it is for notebooks to import."""
