import org.apache.spark.sql.SparkSession

/** What the Spark side of every comparison shares. */
object Bench {
  /** With one shuffle partition for each core: the default of 200 would only slow Spark down here. */
  def session(): SparkSession = {
    val spark = SparkSession.builder().config("spark.sql.shuffle.partitions", 2).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    spark
  }

  /** A timing as JSON: the first run, the median of `runs` more, and the JSON that the last one gave. */
  def timed(runs: Int)(work: => String): String = {
    val results = (0 to runs).map { _ =>
      val start = System.nanoTime()
      val value = work
      ((System.nanoTime() - start) / 1e6, value)
    }
    val warm = results.tail.map(_._1).sorted
    s"""{"first":${results.head._1},"median":${warm(warm.size / 2)},"value":${results.last._2}}"""
  }

  def report(timings: (String, String)*): Unit =
    println(timings.map { case (name, json) => s""""$name":$json""" }.mkString("BENCH_RESULT {", ",", "}"))
}
