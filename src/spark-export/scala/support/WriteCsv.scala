import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.hadoop.io.{NullWritable, Text}
import org.apache.hadoop.mapreduce.TaskAttemptContext
import org.apache.hadoop.mapreduce.lib.output.{FileOutputFormat, TextOutputFormat}
import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.functions.{call_function, monotonically_increasing_id}
import org.apache.spark.sql.types._

final class CsvParts extends TextOutputFormat[NullWritable, Text] {
  override def getDefaultWorkFile(task: TaskAttemptContext, extension: String): Path =
    super.getDefaultWorkFile(task, ".csv" + extension)
}

/** Spark's own writer leaves text such as 12 or NA unquoted, so that it would be read back as something else. */
object WriteCsv {
  private val Words = """\p{L}[\p{L}\d_]*(?: \p{L}[\p{L}_]*)*""".r
  private val OtherThanText = "(?i)na|nat|nan|null|none|nil|true|false|inf|infinity|graph".r

  /** Beside semicolons 1.234 could be over a thousand, which one further zero rules out. */
  private def unambiguous(number: String): String = if (number.matches("""-?[1-9]\d{0,2}\.\d{3}""")) number + "0" else number

  /** Binary is written as the text that it holds, and fails if it holds none. */
  private def withText(table: DataFrame): DataFrame = table.select(table.schema.map { field =>
    val column = Columns.named(field.name)
    (field.dataType match {
      case BinaryType => call_function("validate_utf8", column.cast(StringType))
      case _: YearMonthIntervalType | _: DayTimeIntervalType | CalendarIntervalType => column.cast(StringType)
      case _ => column
    }).as(field.name)
  }: _*)

  private def field(value: Any, isAlone: Boolean): String = value match {
    case null => ""
    case text: String =>
      val isPlain = text.length < 200 && Words.matches(text) && !OtherThanText.matches(text)
      if (isPlain && !(isAlone && text.contains(' '))) text else "\"" + text.replace("\"", "\"\"") + "\""
    case _: Double | _: Float => unambiguous(value.toString)
    case number: java.math.BigDecimal => unambiguous(number.toPlainString)
    case other => other.toString
  }

  /** A row of nothing but nulls would be taken for a blank one, so it has a "", if possible where no text could be. */
  private def line(values: Seq[Any], columns: Seq[StructField], sep: String): String = {
    val marked = if (values.exists(_ != null)) values else values.updated(columns.indexWhere(_.dataType != StringType).max(0), "")
    marked.map(field(_, values.size == 1)).mkString(sep)
  }

  /** One name that is quoted without need, beside a bare one, tells Kindling that "1,234" is text and no spreadsheet's number. */
  private def headerLine(columns: Seq[StructField], first: Option[Seq[Any]], sep: String): String = {
    val names = columns.map(column => field(column.name, columns.size == 1))
    val bare = names.indices.filterNot(names(_).startsWith("\""))
    val mayLookTyped = columns.indices.exists { i =>
      columns(i).dataType == StringType && first.forall(row => row(i) == null || field(row(i), isAlone = false).startsWith("\""))
    }
    (if (sep == "," && mayLookTyped && bare.size > 1) names.updated(bare.head, "\"" + names(bare.head) + "\"") else names).mkString(sep)
  }

  def apply(name: String, table: => DataFrame, partitionBy: Seq[String] = Nil, compression: String = "none", sep: String = ",", header: Boolean = true): Output =
    new Output(
      name,
      folder =>
        if (partitionBy.isEmpty) save(withText(table), folder, sep, header, compression == "gzip")
        else savePartitioned(Write.withFolderNames(Columns.writable(withText(table)), partitionBy), folder, partitionBy, sep, header, compression)
    )

  /** Spark's writer of text makes a file for each run of one key in a partition, so a header goes before each run. */
  private def savePartitioned(table: DataFrame, folder: Path, keys: Seq[String], sep: String, header: Boolean, compression: String): Unit = {
    val (spark, others) = (table.sparkSession, table.columns.toSeq.filterNot(keys.contains))
    val order = keys.map(Columns.named) :+ monotonically_increasing_id()
    val columns = others.map(table.schema(_))
    val lines = table.select((keys ++ others).map(Columns.named): _*).sortWithinPartitions(order: _*).rdd.mapPartitions { rows =>
      var last: Option[Row] = None
      rows.flatMap { row =>
        val (key, values) = row.toSeq.splitAt(keys.size)
        val above = if (header && !last.contains(Row.fromSeq(key))) List(headerLine(columns, Some(values), sep)) else Nil
        last = Some(Row.fromSeq(key))
        (above :+ line(values, columns, sep)).map(text => Row.fromSeq(key :+ text))
      }
    }
    val schema = StructType(keys.map(table.schema(_)) :+ StructField(others.head, StringType))
    spark.createDataFrame(lines, schema).sortWithinPartitions(order: _*)
      .write.partitionBy(keys: _*).option("compression", compression).text(folder.toString)
    val files = folder.getFileSystem(spark.sparkContext.hadoopConfiguration)
    for ((_, file) <- Write.partsIn(files, folder)) files.rename(file, new Path(file.getParent, file.getName.replace(".txt", ".csv")))
  }

  private def save(table: DataFrame, folder: Path, sep: String, header: Boolean, gzip: Boolean): Unit = {
    val context = table.sparkSession.sparkContext
    val columns = table.schema.fields.toSeq
    val parts = if (table.rdd.partitions.isEmpty) context.parallelize(Seq.empty[Row], 1) else table.rdd
    val settings = new Configuration(context.hadoopConfiguration)
    settings.setBoolean(FileOutputFormat.COMPRESS, gzip)
    settings.set(FileOutputFormat.COMPRESS_CODEC, "org.apache.hadoop.io.compress.GzipCodec")
    parts
      .mapPartitions { part =>
        val rows = part.map(_.toSeq).buffered
        val top = Option.when(header)(headerLine(columns, rows.headOption, sep))
        (top.iterator ++ rows.map(line(_, columns, sep))).map(text => (NullWritable.get, new Text(text)))
      }
      .saveAsNewAPIHadoopFile(folder.toString, classOf[NullWritable], classOf[Text], classOf[CsvParts], settings)
  }
}
