/** Runs each `name=query` over the cached ratings of a CSV file, and their items. */
object Sql {
  def main(args: Array[String]): Unit = {
    val spark = Bench.session()
    val Array(path, itemsQuery, queries @ _*) = args
    val ratings = spark.read.option("header", true).schema("user INT, item INT, rating DOUBLE").csv(path)
    for ((name, table) <- Seq("ratings" -> ratings, "items" -> spark.sql(itemsQuery))) {
      table.cache().count()
      table.createOrReplaceTempView(name)
    }
    val timings = queries.map { named =>
      val Array(name, query) = named.split("=", 2)
      name -> Bench.timed(7)(spark.sql(query).toJSON.collect().mkString("[", ",", "]"))
    }
    Bench.report(timings: _*)
  }
}
