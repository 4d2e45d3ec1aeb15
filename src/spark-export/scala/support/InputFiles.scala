import java.net.{URI, URLDecoder}
import java.nio.charset.StandardCharsets.UTF_8
import org.apache.hadoop.fs.{FileStatus, GlobPattern, Path}
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.api.java.UDF1
import org.apache.spark.sql.functions.{col, input_file_name, lit, regexp_replace, udf}
import org.apache.spark.sql.types.NullType
import scala.util.matching.Regex

/** The files of folders, patterns and lists, found as Kindling finds them, and the columns of `key=value` folders. */
object InputFiles {
  private val SampleMark = """(?i)\.(?:sample|trial)-[\d.e-]+pct\b""".r

  private def isHidden(name: String) =
    name.startsWith(".") || (name.startsWith("_") && !name.contains("=")) || name.endsWith("._COPYING_")

  /** Each file once. Spark is given the files themselves, so it infers no column from their folders. */
  def find(job: Launch, names: Seq[String], pathGlobFilter: String = "*"): Location = {
    val filter = new GlobPattern(pathGlobFilter)
    val files = names.flatMap { name =>
      val found = filesOf(job, job.locations(name)).filter(path => filter.matches(path.getName))
      found.filter(path => SampleMark.findFirstIn(path.toString).forall(job.locations(name).toString.contains(_)))
    }
    if (files.isEmpty) sys.error(s"No file matches ${names.map(job.locations).mkString(", ")}.")
    Location(names.mkString(", "), files.distinct)
  }

  private def filesOf(job: Launch, location: Path): Seq[Path] = {
    val system = location.getFileSystem(job.spark.sparkContext.hadoopConfiguration)
    def below(status: FileStatus): Seq[Path] =
      if (status.isFile) Seq(status.getPath)
      else system.listStatus(status.getPath).toSeq.filterNot(entry => isHidden(entry.getPath.getName)).flatMap(below)

    // The folders that exist under these very names are no part of the pattern.
    val whole = system.makeQualified(location)
    val start = Iterator.iterate(whole)(_.getParent).find(system.exists).get
    val pattern = whole.toString.drop(start.toString.length).stripPrefix("/")
    val matches =
      if (pattern.isEmpty) Seq(system.getFileStatus(start))
      else Option(system.globStatus(new Path(s"${Location.escape(start)}/$pattern"))).toSeq.flatten
    val shown = matches.filterNot(_.getPath.toString.drop(start.toString.length).split('/').exists(isHidden))
    if (shown.isEmpty) sys.error(s"No file matches $location.")
    shown.flatMap(below).sortBy(_.toString)
  }

  /** Spark drops a byte-order mark from a file's first line, but not from its whole text. */
  def text(spark: SparkSession, location: Location, column: String, wholetext: Boolean = false, lineSep: Option[String] = None): DataFrame = {
    val lines = spark.read.option("wholetext", wholetext).options(lineSep.map("lineSep" -> _).toMap).text(location.patterns: _*)
    lines.select((if (wholetext) regexp_replace(col("value"), "^\\x{FEFF}", "") else col("value")).as(column))
  }

  /** A key's position counts back from the innermost `key=value` folder. Spark's own readers give a file's name as a URI. */
  def withKeys(table: DataFrame, namesAreUris: Boolean, keys: Field*): DataFrame =
    keys.foldLeft(table) { (result, key) =>
      // All the rows of a split come from one file.
      var last: (String, Any) = (null, null)
      val valueIn: UDF1[String, Any] = file => {
        if (file != last._1) last = (file, keyValue(if (namesAreUris) new URI(file).getPath else file, key))
        last._2
      }
      result.withColumn(key.name, if (key.dataType == NullType) lit(null) else udf(valueIn, key.dataType)(input_file_name()))
    }

  private def keyValue(path: String, key: Field): Any = {
    val written = path.split('/').init.filter(_.indexOf('=') > 0).reverse(key.position).split("=", 2)(1)
    val text = "(%\\p{XDigit}{2})+".r.replaceAllIn(written, escapes => Regex.quoteReplacement(URLDecoder.decode(escapes.matched, UTF_8)))
    if (written == "__HIVE_DEFAULT_PARTITION__") null
    else Cells.convert(text, key).getOrElse(if (Cells.meansMissing(text)) null else sys.error(s"$path: $text is no ${key.kind}."))
  }
}
