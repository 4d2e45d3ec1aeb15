import org.apache.spark.graphx.{EdgeDirection, VertexId}
import org.apache.spark.graphx.lib.ShortestPaths
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.types._
import scala.collection.immutable.ListMap

object Paths {
  implicit class PathMethods(graph: PropertyGraph) {
    /** The hops from each vertex to each landmark that it can reach. */
    def shortestPaths(as: String, landmarks: String*): PropertyGraph = {
      val found = graph.find(landmarks.distinct: _*)
      val distances = ShortestPaths.run(graph.toGraphX(), found.map(_._1)).vertices.mapValues { hops =>
        ListMap.from(for ((number, id) <- found if hops.contains(number)) yield id -> hops(number).toLong)
      }
      graph.withResult(as, MapType(graph.ids.idType, LongType), distances)
    }

    /** The hops, or the least total weight, from one vertex. Infinity where there is no path. */
    def distancesFrom(as: String, id: String, weight: Option[String] = None): PropertyGraph =
      graph.withResult(as, DoubleType, search(graph, graph.find(id).head._1, weight))
  }

  private def search(graph: PropertyGraph, source: VertexId, weight: Option[String]): RDD[(VertexId, Double)] =
    graph.toGraphX(weight)
      .mapVertices((vertex, _) => if (vertex == source) 0.0 else Double.PositiveInfinity)
      .pregel(Double.PositiveInfinity, activeDirection = EdgeDirection.Out)(
        (_, known, offered) => math.min(known, offered),
        edge => Iterator(edge.dstId -> (edge.srcAttr + edge.attr)).filter(_._2 < edge.dstAttr),
        math.min
      )
      .vertices
}
