import org.apache.spark.sql.functions.{col, desc}
import org.apache.spark.sql.types._

/** A component is named by its least id. */
object Components {
  implicit class ComponentMethods(graph: PropertyGraph) {
    def connectedComponents(as: String): PropertyGraph =
      graph.withResult(as, LongType, graph.toGraphX().connectedComponents().vertices, holdsIds = true)

    /** With any lower limit, GraphX silently leaves vertices unfinished. */
    def stronglyConnectedComponents(as: String): PropertyGraph =
      if (!graph.directed) connectedComponents(as)
      else graph.withResult(as, LongType, graph.toGraphX().stronglyConnectedComponents(Int.MaxValue).vertices, holdsIds = true)

    /** Of equally large components, the one with the least id. */
    def largestComponent(strong: Boolean = false): PropertyGraph = {
      val labelled = (if (strong) stronglyConnectedComponents("__component") else connectedComponents("__component")).nodes
      val largest = labelled.groupBy("__component").count().orderBy(desc("count"), col("__component")).limit(1)
      val nodes = labelled.join(largest, Seq("__component"), "semi").drop("__component").cache()
      val leaving = graph.edges.join(nodes.select(col("id").as("src")), Seq("src"), "semi")
      // An edge may lead out of a strong component. A join moves its key to the front, so the columns are put back.
      val edges =
        if (strong) leaving.join(nodes.select(col("id").as("dst")), Seq("dst"), "semi").to(leaving.schema)
        else leaving
      PropertyGraph.fromEdges(edges, Some(nodes), graph.directed)
    }
  }
}
