import org.apache.spark.graphx.{TripletFields, VertexId}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.types._

/**
 * Ranks sum to 1, each round spreads the sinks' rank like a reset, and `tol` bounds the total error. GraphX's own
 * PageRank does none of these, so the rounds are written out here on its `aggregateMessages`.
 */
object PageRank {
  private val RoundsBetweenCheckpoints = 20

  implicit class PageRankMethod(graph: PropertyGraph) {
    def pageRank(
        as: String,
        resetProbability: Double,
        tol: Option[Double] = None,
        maxIter: Int = Int.MaxValue,
        sourceId: Option[String] = None,
        weight: Option[String] = None
    ): PropertyGraph =
      graph.withResult(as, DoubleType, ranks(graph, 1 - resetProbability, tol, maxIter, sourceId, weight))
  }

  private final case class Walker(rank: Double, change: Double, outWeight: Double)

  private def ranks(
      graph: PropertyGraph,
      damping: Double,
      tol: Option[Double],
      maxIter: Int,
      sourceId: Option[String],
      weight: Option[String]
  ): RDD[(VertexId, Double)] = {
    val source = sourceId.map(graph.find(_).head._1)
    val links = graph.toGraphX(weight)
    val even = 1.0 / links.numVertices
    val resetShare = (vertex: VertexId) => source.fold(even)(only => if (vertex == only) 1.0 else 0.0)
    val outWeights = links.aggregateMessages[Double](edge => edge.sendToSrc(edge.attr), _ + _, TripletFields.EdgeOnly)
    var walk = links.outerJoinVertices(outWeights)((vertex, _, out) => Walker(resetShare(vertex), 0, out.getOrElse(0.0))).cache()

    /** The last round's change, and the rank that the sinks hold. */
    def totals(): (Double, Double) = {
      // The edges are computed now, so that the round before can be released.
      walk.edges.foreachPartition(_ => ())
      walk.vertices.values.map(walker => (walker.change, if (walker.outWeight > 0) 0.0 else walker.rank))
        .fold((0.0, 0.0))((a, b) => (a._1 + b._1, a._2 + b._2))
    }

    var sinkRank = totals()._2
    // Two distributions differ by 2 at most, and each round shrinks the error by `damping` at least.
    var error = 2.0
    var round = 0
    while (round < maxIter && tol.forall(error > _)) {
      round += 1
      val resetRank = 1 - damping + damping * sinkRank
      val arrived = walk.aggregateMessages[Double](
        edge => if (edge.srcAttr.outWeight > 0) edge.sendToDst(edge.srcAttr.rank / edge.srcAttr.outWeight * edge.attr),
        _ + _,
        TripletFields.Src
      )
      val previous = walk
      walk = walk.outerJoinVertices(arrived) { (vertex, walker, sum) =>
        val rank = damping * sum.getOrElse(0.0) + resetRank * resetShare(vertex)
        Walker(rank, math.abs(rank - walker.rank), walker.outWeight)
      }.cache()
      if (round % RoundsBetweenCheckpoints == 0) walk.checkpoint()
      val (change, sunk) = totals()
      sinkRank = sunk
      if (damping < 1) error = damping * math.min(error, change / (1 - damping))
      previous.unpersist()
    }
    walk.vertices.mapValues(_.rank)
  }
}
