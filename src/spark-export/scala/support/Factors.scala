import org.apache.spark.HashPartitioner
import org.apache.spark.ml.recommendation.{ALS, ALSModel}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.functions.{avg, coalesce, col, greatest, least, lit, max, min, raise_error}
import org.apache.spark.sql.types._
import scala.collection.mutable

/** MLlib's ALS, with ids of any kind, lists without what a user has rated, and a fallback for unknown users and items. */
final class Factors(data: DataFrame, userCol: String, itemCol: String, ratingCol: Option[String], als: ALS) {
  import Columns.named

  private val spark = data.sparkSession
  private def required(name: String) = coalesce(named(name), raise_error(lit(s"A rating has no $name.")))
  private val table = Columns.plainNumbers(
    data.select(required(userCol).as("user"), required(itemCol).as("item"), ratingCol.fold(lit(1.0))(named(_).cast("double")).as("rating"))
  ).cache()

  /** Ids that fit 32 bits are kept, since they decide where training starts. */
  private def numbering(column: String): Numbering = {
    val ids = table.select(column)
    val fits = ids.schema.head.dataType == LongType && ids.filter(!col(column).between(Int.MinValue, Int.MaxValue)).isEmpty
    new Numbering(ids, keepsIds = fits)
  }
  private val users = numbering("user")
  private val items = numbering("item")

  private val ratings = items.number(users.number(table, "user", "__user"), "item", "__item")
    .select(col("__user").cast("int"), col("__item").cast("int"), col("rating").cast("float")).cache()
  private val model: ALSModel = als.setUserCol("__user").setItemCol("__item").setPredictionCol("__score").fit(ratings)

  def userFactors: DataFrame = users.restore(model.userFactors, "id").orderBy("id")
  def itemFactors: DataFrame = items.restore(model.itemFactors, "id").orderBy("id")

  /** Adds `prediction`, and `fallback`, which is true where the user or item is unknown and biases stood in. */
  def transform(rows: DataFrame, user: String, item: String): DataFrame = {
    val kept = rows.columns.toSeq.diff(Seq("prediction", "fallback")).map(named)
    val numbered = items.lookUp(users.lookUp(rows, user, "__user"), item, "__item")
    val isUnknown = col("__user").isNull || col("__item").isNull
    val predicted = model.transform(numbered.filter(!isUnknown))
      .select(kept ++ Seq(col("__score").cast("double").as("prediction"), lit(false).as("fallback")): _*)
    val guessed = fallback(numbered.filter(isUnknown))
      .select(kept ++ Seq(col("__score").cast("float").cast("double").as("prediction"), lit(true).as("fallback")): _*)
    predicted.union(guessed)
  }

  /** Adds `__score`: the mean and the known side's bias or, for implicit feedback, the item's ratings per user. */
  private def fallback(rows: DataFrame): DataFrame =
    if (als.getImplicitPrefs) {
      val counts = ratings.groupBy("__item").count().toDF("__item", "__count")
      rows.join(counts, Seq("__item"), "left").withColumn("__score", coalesce(col("__count"), lit(0)) / users.table.count())
    } else {
      val (mean, lowest, highest) = (scale.getDouble(0), scale.getFloat(1), scale.getFloat(2))
      def orZero(name: String) = coalesce(col(name), lit(0.0))
      rows
        .join(spark.createDataFrame(biases._1).toDF("__user", "__userBias"), Seq("__user"), "left")
        .join(spark.createDataFrame(biases._2).toDF("__item", "__itemBias"), Seq("__item"), "left")
        .withColumn("__score", least(lit(highest), greatest(lit(lowest), orZero("__userBias") + orZero("__itemBias") + mean)))
    }

  private lazy val scale = ratings.agg(avg("rating"), min("rating"), max("rating")).head()
  private lazy val biases =
    Factors.biases(ratings.rdd.map(row => (row.getInt(0), row.getInt(1), row.getFloat(2).toDouble)), scale.getDouble(0))

  /** The best items that each user has not rated. Ties go to the lower id. */
  def recommendForAllUsers(count: Int, exclude: Seq[String] = Nil, only: Option[Seq[String]] = None): DataFrame = {
    val barred = items.find(exclude).values.map(_._1).toSet
    val allowed = only.map(items.find(_).values.map(_._1).toSet)
    val candidates = spark.sparkContext.broadcast(
      model.itemFactors.join(items.table, col("id") === col("__number")).select("id", "__id", "features").collect()
        .map(row => Factors.Item(row.getInt(0), row.get(1), row.getSeq[Float](2).toArray))
        .filter(item => !barred(item.number) && allowed.forall(_(item.number)))
    )
    val lists = model.userFactors.rdd.map(row => (row.getInt(0), row.getSeq[Float](1).toArray))
      .cogroup(ratings.rdd.map(row => (row.getInt(0), row.getInt(1))))
      .map { case (user, (vectors, rated)) => Row(user, Factors.best(vectors.head, candidates.value, rated.toSet, count)) }
    val entry = new StructType().add("item", items.idType).add("score", DoubleType)
    val schema = new StructType().add("user", IntegerType).add("recommendations", ArrayType(entry))
    users.restore(spark.createDataFrame(lists, schema), "user").orderBy("user").toDF(userCol, "recommendations")
  }
}

object Factors {
  private val BiasRounds = 8
  private val UserDamping = 15
  private val ItemDamping = 10

  private final case class Item(number: Int, id: Any, vector: Array[Float])

  private def best(user: Array[Float], items: Array[Item], rated: Set[Int], count: Int): Seq[Row] = {
    val bestFirst = Ordering.by[(Float, Item), (Float, Int)] { case (score, item) => (-score, item.number) }
    val worstOnTop = mutable.PriorityQueue.empty(bestFirst)
    for (item <- items if !rated(item.number)) {
      var score = 0f
      var k = 0
      while (k < user.length) {
        score += user(k) * item.vector(k)
        k += 1
      }
      if (worstOnTop.size < count || worstOnTop.headOption.exists(score >= _._1)) worstOnTop += ((score, item))
      if (worstOnTop.size > count) worstOnTop.dequeue()
    }
    worstOnTop.toSeq.sorted(bestFirst).map { case (score, item) => Row(item.id, score.toDouble) }
  }

  /** The users' and the items' biases, fitted in turn. Each is the mean of its residuals and of some zeros. */
  private def biases(ratings: RDD[(Int, Int, Double)], mean: Double): (RDD[(Int, Double)], RDD[(Int, Double)]) = {
    val partitioner = new HashPartitioner(ratings.getNumPartitions)
    val byUser = ratings.map { case (user, item, rating) => (user, (item, rating - mean)) }.partitionBy(partitioner).cache()
    val byItem = ratings.map { case (user, item, rating) => (item, (user, rating - mean)) }.partitionBy(partitioner).cache()
    def fit(byOther: RDD[(Int, (Int, Double))], others: RDD[(Int, Double)], damping: Int) =
      byOther.join(others).map { case (_, ((own, residual), bias)) => (own, (residual - bias, 1L)) }
        .reduceByKey(partitioner, (a, b) => (a._1 + b._1, a._2 + b._2))
        .mapValues { case (sum, count) => sum / (damping + count) }
    val zeros = byUser.mapValues(_ => 0.0).reduceByKey(partitioner, _ + _)
    (1 to BiasRounds).foldLeft((zeros, zeros)) { case ((users, _), _) =>
      val items = fit(byUser, users, ItemDamping)
      (fit(byItem, items, UserDamping), items)
    }
  }
}
