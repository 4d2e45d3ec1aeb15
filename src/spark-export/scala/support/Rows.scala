import org.apache.spark.sql.{Column, DataFrame}
import org.apache.spark.sql.expressions.Window
import org.apache.spark.sql.functions.{col, lit, monotonically_increasing_id, row_number, shiftrightunsigned, struct, to_json, xxhash64}

object Rows {
  implicit class RowMethods(table: DataFrame) {
    /** The first of the rows that agree in these columns. Spark's `dropDuplicates` keeps any. */
    def keepFirst(keys: String*): DataFrame = {
      val inOrder = Window.partitionBy(keys.map(Columns.named): _*).orderBy("__position")
      table
        .withColumn("__position", monotonically_increasing_id())
        .withColumn("__copy", row_number().over(inOrder))
        .filter(col("__copy") === 1)
        .drop("__position", "__copy")
    }

    /**
     * The rows whose draw from 0 to 1 lies from `low` up to `high`. A row's draw is a hash of its values and of which
     * copy of them it is, so the parts of a split never overlap, however often Spark computes them.
     */
    def draw(low: Double, high: Double, seed: Long): DataFrame =
      table
        .withColumn("__hash", xxhash64(to_json(struct(col("*")))))
        .withColumn("__copy", row_number().over(Window.partitionBy("__hash").orderBy("__hash")))
        .drawBy(low, high, seed, col("__hash"), col("__copy"))
        .drop("__hash", "__copy")

    /** As `draw`, with one draw for all the rows that agree in `keys`. */
    def drawBy(low: Double, high: Double, seed: Long, keys: Column*): DataFrame = {
      val drawn = shiftrightunsigned(xxhash64(lit(seed) +: keys.map(_.cast("string")): _*), 11) / math.pow(2, 53)
      table.filter(drawn >= low && drawn < high)
    }
  }
}
