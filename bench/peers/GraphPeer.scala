import org.apache.spark.graphx._

/** GraphX on an edge list. The arguments are its path, and then the names of the works to time. */
object GraphPeer {
  def main(args: Array[String]): Unit = {
    val context = Bench.session().sparkContext
    def load() = GraphLoader.edgeListFile(context, args(0), numEdgePartitions = 4).partitionBy(PartitionStrategy.EdgePartition2D).cache()
    val graph = load()
    graph.triplets.count()

    def answer[V](result: Graph[V, _])(read: Graph[V, _] => Any): String =
      try read(result).toString finally result.unpersistVertices(blocking = true)

    val works = Map[String, () => String](
      "load" -> (() => { val again = load(); try again.numEdges.toString finally again.unpersist(blocking = true) }),
      "rounds" -> (() => answer(graph.staticPageRank(20))(ranked => ranked.vertices.values.max() / graph.numVertices)),
      "components" -> (() => answer(graph.connectedComponents())(_.vertices.filter { case (id, least) => id == least }.count())),
      "triangles" -> (() => answer(graph.triangleCount())(_.vertices.values.map(_.toLong).reduce(_ + _) / 3)),
    )
    val asked = args.toSeq.tail.filter(works.contains)
    Bench.report(asked.map(name => name -> Bench.timed(if (name == "triangles") 1 else 3)(works(name)())): _*)
  }
}
