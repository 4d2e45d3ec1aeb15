"""There is no JVM here. This has only the exception that PySpark programs catch by Py4J's name."""
