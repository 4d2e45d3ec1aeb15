import org.apache.spark.sql.types._

object Triangles {
  implicit class TriangleMethod(graph: PropertyGraph) {
    /** GraphX first drops loops, direction and parallel edges, as Kindling does. */
    def triangleCount(as: String): PropertyGraph =
      graph.withResult(as, LongType, graph.toGraphX().triangleCount().vertices.mapValues(_.toLong))
  }
}
