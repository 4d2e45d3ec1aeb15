"""The modules in which PySpark keeps its exceptions. `pyspark.errors` has them all."""
