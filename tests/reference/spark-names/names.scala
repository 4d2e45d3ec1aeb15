// Prints a line for each of Spark's Scala classes: its counterpart in Kindling, then its public names.
// The bytecode shows `private[spark]` members as public, so this asks Scala's own reflection.
import org.apache.spark._
import scala.reflect.runtime.universe._

def list(owner: String, types: Type*): Unit = {
  val members = types.flatMap(_.members).filter { member =>
    member.isPublic && member.isMethod && !member.isSynthetic && !member.isImplicit &&
    member.owner.fullName.startsWith("org.apache.spark") && !member.owner.fullName.endsWith("Logging")
  }
  println((owner +: members.map(_.name.decodedName.toString).filter(_.matches("[a-zA-Z]\\w*"))).mkString(" "))
}

list("spark", typeOf[sql.SparkSession])
list("sc", typeOf[SparkContext])
list("Catalog", typeOf[sql.catalog.Catalog])
list("DataFrame", typeOf[sql.Dataset[Any]])
list("Column", typeOf[sql.Column])
list("GroupedData", typeOf[sql.RelationalGroupedDataset])
list("DataFrameStatFunctions", typeOf[sql.DataFrameStatFunctions])
list("UDFRegistration", typeOf[sql.UDFRegistration])
list("MissingValues", typeOf[sql.DataFrameNaFunctions])
list("Window", typeOf[sql.expressions.Window.type], typeOf[sql.expressions.WindowSpec])
list("DataFrameReader", typeOf[sql.DataFrameReader])
list("DataFrameWriter", typeOf[sql.DataFrameWriter[Any]])
list("F", typeOf[sql.functions.type])
list("global", typeOf[sql.functions.type])
list("RDD", typeOf[rdd.RDD[Any]], typeOf[rdd.PairRDDFunctions[Any, Any]], typeOf[rdd.DoubleRDDFunctions])
list("RDD", typeOf[rdd.OrderedRDDFunctions[Any, Any, (Any, Any)]])
list("Broadcast", typeOf[broadcast.Broadcast[Any]])
list("Accumulator", typeOf[util.LongAccumulator])
list("Graph", typeOf[graphx.Graph.type])
list("Graph_objects", typeOf[graphx.Graph[Any, Any]], typeOf[graphx.GraphOps[Any, Any]])
list("ALS", typeOf[ml.recommendation.ALS])
list("FactorModel", typeOf[ml.recommendation.ALSModel], typeOf[mllib.recommendation.MatrixFactorizationModel])
list("SVDPlusPlus", typeOf[graphx.lib.SVDPlusPlus.type])
list("StreamReader", typeOf[sql.streaming.DataStreamReader])
list("Stream", typeOf[streaming.dstream.DStream[Any]], typeOf[streaming.dstream.PairDStreamFunctions[Any, Any]])
list("StreamingQuery", typeOf[sql.streaming.StreamingQuery])
