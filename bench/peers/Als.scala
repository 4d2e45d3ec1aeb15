import org.apache.spark.ml.evaluation.RegressionEvaluator
import org.apache.spark.ml.recommendation.{ALS, ALSModel}

/** Arguments: the training file, the test file, the number of blocks, and the ranks. Each timing's value is the test RMSE. */
object Als {
  def main(args: Array[String]): Unit = {
    val spark = Bench.session()
    val Seq(train, test) = args.take(2).toSeq.map { path =>
      spark.read.option("header", true).schema("user INT, item INT, rating FLOAT").csv(path).cache()
    }
    train.count()
    val timings = args.drop(3).toSeq.map { rank =>
      val als = new ALS().setRank(rank.toInt).setNumBlocks(args(2).toInt).setColdStartStrategy("drop")
      var model: ALSModel = null
      val timing = Bench.timed(3) { model = als.fit(train); "null" }
      val rmse = new RegressionEvaluator().setLabelCol("rating").evaluate(model.transform(test))
      rank -> timing.replace("null", rmse.toString)
    }
    Bench.report(timings: _*)
  }
}
