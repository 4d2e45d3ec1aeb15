import java.util.UUID
import org.apache.hadoop.fs.Path
import org.apache.spark.sql.{Column, DataFrame, SparkSession}
import org.apache.spark.sql.functions.col
import org.apache.spark.sql.types._

/** One `write` of the notebook. `save` gets the folder that it is to make. */
final class Output(val name: String, val save: Path => Unit, val mayExist: Boolean = false)

/** The files or folders that one reader reads. */
final case class Location(name: String, paths: Seq[Path]) {
  def patterns: Seq[String] = paths.map(Location.escape)
  override def toString: String = if (paths.size == 1) paths.head.toString else name
}

object Location {
  /** Spark takes a path for a pattern, so what is special in one is escaped. */
  def escape(path: Path): String = path.toString.replaceAll("""[\\*?\[\]{}]""", """\\$0""")
}

/** The session, and where the inputs are. */
final class Launch(val spark: SparkSession, val locations: Map[String, Path]) {
  def input(name: String): Location = Location(name, Seq(locations(name)))

  /** Lets the SQL in `result` read these tables. */
  def withViews[T](views: (String, DataFrame)*)(result: => T): T = {
    for ((name, table) <- views) table.createOrReplaceTempView(name)
    result
  }

  /** Spark gives the expressions in `result` the time zone that the session has when they are defined. */
  def inZone[T](zone: String)(result: => T): T = {
    val key = "spark.sql.session.timeZone"
    val outer = spark.conf.get(key)
    spark.conf.set(key, zone)
    try result
    finally spark.conf.set(key, outer)
  }
}

object Launch {
  private val Usage = "The arguments are: --out FOLDER [--inputs FOLDER] [--input NAME LOCATION]..."

  /** The settings under which Spark gives Kindling's answers. */
  private val Settings = Map(
    "spark.sql.session.timeZone" -> "UTC",
    "spark.sql.ansi.enabled" -> "true",
    "spark.sql.caseSensitive" -> "false",
    // Otherwise Spark would replace a dollar sign and braces, even inside a string.
    "spark.sql.variable.substitute" -> "false",
    "spark.sql.datetime.java8API.enabled" -> "true",
    // Otherwise Spark would refuse a timestamp in nanoseconds.
    "spark.sql.legacy.parquet.nanosAsLong" -> "true",
    "spark.sql.parquet.outputTimestampType" -> "TIMESTAMP_MICROS",
    // Without checkpoints, the lineage of a long loop overflows the stack.
    "spark.graphx.pregel.checkpointInterval" -> "25"
  )

  private final case class Arguments(out: Option[Path], folder: Option[Path], inputs: Map[String, Path])

  private def parse(words: List[String], found: Arguments): Arguments = words match {
    case Nil => found
    case "--out" :: folder :: rest => parse(rest, found.copy(out = Some(new Path(folder))))
    case "--inputs" :: folder :: rest => parse(rest, found.copy(folder = Some(new Path(folder))))
    case "--input" :: name :: location :: rest =>
      parse(rest, found.copy(inputs = found.inputs + (name -> new Path(location))))
    case word :: _ => refuse(s"$word is not understood. $Usage")
  }

  private def refuse(message: String): Nothing = throw new IllegalArgumentException(message)

  /** Given in parts, a name with a colon is not taken for a URL. */
  private def within(folder: Path, name: String): Path =
    if (name.startsWith("/")) new Path(name) else new Path(folder, new Path(null, null, s"./$name"))

  def run(title: String, args: Array[String], inputs: Seq[String])(define: Launch => Seq[Output]): Unit = {
    val arguments = parse(args.toList, Arguments(None, None, Map.empty))
    val out = arguments.out.getOrElse(refuse(s"--out is missing. $Usage"))
    for (name <- arguments.inputs.keys if !inputs.contains(name))
      refuse(s"There is no input $name. The inputs are: ${inputs.mkString(", ")}")
    val locations = inputs.map { name =>
      val inFolder = arguments.folder.filterNot(_ => name.contains("://")).map(within(_, name))
      name -> arguments.inputs.get(name).orElse(inFolder).getOrElse(refuse(s"Say where $name is. $Usage"))
    }

    val spark = SparkSession.builder().appName(title).config(Settings).getOrCreate()
    val files = out.getFileSystem(spark.sparkContext.hadoopConfiguration)
    val checkpoints = new Path(out, s"_checkpoints-${UUID.randomUUID()}")
    try {
      val outputs = define(new Launch(spark, locations.toMap))
      for (output <- outputs if !output.mayExist && files.exists(within(out, output.name)))
        refuse(s"${within(out, output.name)} exists already, and nothing is overwritten. Choose another --out.")
      if (spark.sparkContext.getCheckpointDir.isEmpty)
        spark.sparkContext.setCheckpointDir(files.makeQualified(checkpoints).toString)
      for ((output, i) <- outputs.zipWithIndex) {
        println(s"kindling: writing output ${i + 1} of ${outputs.size}")
        output.save(within(out, output.name))
      }
    } finally {
      files.delete(checkpoints, true)
      spark.stop()
    }
  }
}

object Columns {
  /** The column of exactly this name, whatever dots or backticks it has. */
  def named(name: String): Column = col("`" + name.replace("`", "``") + "`")

  private def recast(table: DataFrame, keyType: DataType => DataType = key => key)(change: PartialFunction[DataType, DataType]): DataFrame = {
    def changed(dataType: DataType): DataType = dataType match {
      case ArrayType(element, _) => ArrayType(changed(element))
      case MapType(key, value, _) => MapType(keyType(changed(key)), changed(value))
      case StructType(fields) => StructType(fields.map(field => StructField(field.name, changed(field.dataType))))
      case other => change.applyOrElse(other, identity[DataType])
    }
    table.select(table.schema.map(field => named(field.name).cast(changed(field.dataType)).as(field.name)): _*)
  }

  /** Not every release of Spark writes a column of bare NULL, so that becomes text. */
  def writable(table: DataFrame): DataFrame = recast(table) { case NullType => StringType }

  /** In JSON, Spark would name a map's entry by the count of days or microseconds in its key. */
  def writableAsJson(table: DataFrame): DataFrame = recast(table, keyAsText) { case NullType => StringType }

  private def keyAsText(key: DataType): DataType = key match {
    case DateType | TimestampType | TimestampNTZType | _: YearMonthIntervalType | _: DayTimeIntervalType => StringType
    case other => other
  }

  /** Kindling's graphs and models hold no other numbers than bigint and double. */
  def plainNumbers(table: DataFrame): DataFrame = recast(table) {
    case ByteType | ShortType | IntegerType => LongType
    case whole: DecimalType if whole.scale == 0 && whole.precision <= 18 => LongType
    case FloatType | _: DecimalType => DoubleType
  }
}
