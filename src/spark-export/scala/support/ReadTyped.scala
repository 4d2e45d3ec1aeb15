import org.apache.spark.sql.{Column, DataFrame, SparkSession}
import org.apache.spark.sql.api.java.UDF1
import org.apache.spark.sql.functions.{col, lit, raise_error, udf, when}
import org.apache.spark.sql.types._

/** JSON and Parquet, with the columns and types that Kindling found. */
object ReadTyped {
  /** `schema` has dates as text, since Spark's JSON reader takes few of their spellings. */
  def json(spark: SparkSession, location: Location, schema: String, multiLine: Boolean, fields: Field*): DataFrame = {
    val reader = spark.read.schema(schema).option("mode", "FAILFAST").option("multiLine", multiLine)
    conform(reader.json(location.patterns: _*), location, fields)
  }

  /** `schema` has the types that Spark can read from every file, and `columns` are SQL that gives Kindling's values. */
  def parquet(spark: SparkSession, location: Location, schema: String, columns: Seq[String], fields: Field*): DataFrame = {
    val reader = if (schema.isEmpty) spark.read else spark.read.schema(schema)
    conform(reader.parquet(location.patterns: _*).selectExpr(columns: _*), location, fields)
  }

  private def conform(table: DataFrame, location: Location, fields: Seq[Field]): DataFrame = {
    val columns = fields.map { field =>
      val isConverted = table.schema(field.position).dataType == StringType && field.dataType != StringType && field.dataType != BinaryType
      val value = if (isConverted) converted(col(s"c${field.position}"), field) else col(s"c${field.position}").cast(field.dataType)
      val missing = raise_error(lit(s"$location: a row has no value for ${field.name}"))
      (if (field.required) when(value.isNull, missing).otherwise(value) else value).as(field.name)
    }
    table.toDF(table.columns.indices.map(i => s"c$i"): _*).select(columns: _*)
  }

  private def converted(text: Column, field: Field): Column = {
    val convert: UDF1[String, Any] = value =>
      if (value == null || Cells.meansMissing(value)) null
      else Cells.convert(value, field).getOrElse(sys.error(s"$value in column ${field.name} is no ${field.kind}."))
    udf(convert, field.dataType)(text)
  }
}
