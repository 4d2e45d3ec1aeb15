"""On Spark, the failure of an RDD's task reaches a program as `Py4JJavaError`. Here it is a `PythonException`."""

from pyspark.errors import PythonException

Py4JError = Py4JJavaError = PythonException
