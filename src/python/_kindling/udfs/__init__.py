"""Python functions in queries. `pyspark.sql.udf` is their public face."""
