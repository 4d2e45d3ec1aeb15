import java.nio.ByteBuffer
import java.nio.charset.Charset
import org.apache.hadoop.fs.Path
import org.apache.hadoop.io.{LongWritable, Text}
import org.apache.hadoop.mapreduce.{Job => HadoopJob}
import org.apache.hadoop.mapreduce.lib.input.{FileInputFormat, TextInputFormat}
import org.apache.spark.sql.{DataFrame, Row, SparkSession}
import org.apache.spark.sql.types._
import scala.collection.mutable.{ArrayBuffer, ArrayDeque}

/**
 * How a file of delimited text is written, as Kindling found it. Spark's CSV reader cannot skip a title, cut at runs of
 * spaces, take several words for a missing value or tell a quoted field from a bare one, so the lines are parsed here.
 */
final case class ReadDelimited(
    sep: String, // A space stands for any run of spaces and tabs.
    width: Int,
    skipLines: Int = 0, // The header, and any titles and comments above it.
    quote: String = "\"",
    backslashEscapes: Boolean = false,
    trim: Boolean = true,
    commentMarks: String = "",
    spacedComments: Boolean = false, // Whether a mark starts a comment only before a space or another mark.
    nullValues: Option[Seq[String]] = None, // In place of the usual words for a missing value.
    bareNaIsNull: Boolean = false,
    rowsOfNulls: Boolean = false, // Whether a row of nothing but a first "" is all null, as in a table of only text.
    multiLine: Boolean = false, // Whether a quoted field may hold a line break. Each file is then read by one task.
    encoding: String = "utf-8",
    mode: String = "failfast"
) {
  def load(spark: SparkSession, location: Location, fields: Field*): DataFrame = {
    val reading = HadoopJob.getInstance(spark.sparkContext.hadoopConfiguration)
    FileInputFormat.setInputPaths(reading, location.patterns.map(new Path(_)): _*)
    if (multiLine) {
      FileInputFormat.setMinInputSplitSize(reading, Long.MaxValue)
      // This keeps a carriage return within a field.
      reading.getConfiguration.set("textinputformat.record.delimiter", "\n")
    }
    val place = location.toString
    val rows = spark.sparkContext
      .newAPIHadoopRDD(reading.getConfiguration, classOf[TextInputFormat], classOf[LongWritable], classOf[Text])
      .mapPartitions { split =>
        val lines = split.buffered
        val startsFile = lines.hasNext && lines.head._1.get == 0
        val decoder = Charset.forName(encoding).newDecoder()
        val texts = lines.map { case (_, line) => decoder.decode(ByteBuffer.wrap(line.getBytes, 0, line.getLength)) }
        val body = texts.map(_.toString).drop(if (startsFile) skipLines else 0)
        Iterator.continually(body).takeWhile(_.hasNext).flatMap(nextRow(_, fields, place))
      }
    spark.createDataFrame(rows, StructType(fields.map(field => StructField(field.name, field.dataType))))
  }

  /** The row that starts on the next line, and any on the lines that were read in vain to find a closing quote. */
  private def nextRow(lines: Iterator[String], fields: Seq[Field], location: String): Seq[Row] = {
    val ahead = ArrayDeque(lines.next())
    val rows = ArrayBuffer.empty[Row]
    while (ahead.nonEmpty) {
      var used = 1
      if (!isComment(ahead.head)) {
        var scanner = new LineScanner(ahead.head, this)
        var cells = scanner.cells()
        var tried = 1
        while (cells.isEmpty && multiLine && (tried < ahead.size || lines.hasNext)) {
          if (tried == ahead.size) ahead += lines.next()
          tried += 1
          // Only a line with a quote can close one.
          if (ahead(tried - 1).contains(quote)) {
            scanner = new LineScanner(ahead.take(tried).mkString("\n"), this)
            cells = scanner.cells()
          }
        }
        if (cells.nonEmpty) used = scanner.linesRead
        rows ++= rowOf(cells, ahead.head, fields, location)
      }
      ahead.dropInPlace(used)
    }
    rows.toSeq
  }

  private def rowOf(cells: Option[ArrayBuffer[Cell]], text: String, fields: Seq[Field], location: String): Option[Row] = {
    def bad(cause: String): Unit = if (mode == "failfast") sys.error(s"$location: this row $cause: ${text.take(200)}")
    if (cells.isEmpty) bad("opens a quote that is never closed")
    cells.filter(_.exists(_.isFilled)).flatMap { found =>
      // Some edge lists have a few rows with a space where the others have a tab.
      val isSpaced = sep == "\t" && found.size < width && fields.exists(_.required) && text.matches("[-\\d. \t]*")
      val isNulls = rowsOfNulls && found.head.text.isEmpty && !found.tail.exists(_.isFilled)
      val record =
        if (isSpaced) new LineScanner(text, copy(sep = " ")).cells().get
        else if (isNulls) found.map(_.copy(isQuoted = false))
        else found
      val fits = record.size >= width && record.lastIndexWhere(_.isFilled) < width
      if (!fits) bad(s"has ${record.size} fields where the table has $width")
      val values = fields.map(field => record.lift(field.position).flatMap(valueOf(_, field)))
      val unread = fields.zip(values).collect { case (field, None) => field }
      for (field <- unread) bad(s"has no ${field.kind} for ${field.name}")
      val isKept = (fits && unread.isEmpty) || (mode == "permissive" && !unread.exists(_.required))
      Option.when(isKept)(Row.fromSeq(values.map(_.orNull)))
    }
  }

  private def isComment(line: String): Boolean = commentMarks.nonEmpty && {
    val text = if (trim || sep == " ") line.dropWhile(c => c == ' ' || (c == '\t' && sep != "\t")) else line
    text.nonEmpty && commentMarks.contains(text.head) && (
      text.length == 1 || s" \r${text.head}".contains(text(1)) ||
        (!spacedComments && "^#(N/A|[A-Z/0]+[!?])".r.findFirstIn(text.take(8)).isEmpty)
    )
  }

  /** Nothing, if the cell makes its row bad. */
  private def valueOf(cell: Cell, field: Field): Option[Any] = {
    val text = cell.text
    val isMark = text.isEmpty || text == "\\N" || (bareNaIsNull && text == "NA")
    def missing = Option.when(!field.required)(null)
    if ((isMark && !cell.isQuoted) || nullValues.exists(_.contains(text))) missing
    else Cells.convert(text, field).orElse {
      if (text.isEmpty || (nullValues.isEmpty && Cells.meansMissing(text))) missing else None
    }
  }
}

final case class Cell(text: String, isQuoted: Boolean) {
  def isFilled: Boolean = isQuoted || text.nonEmpty
}

/** Cuts one record into its fields. */
final class LineScanner(line: String, format: ReadDelimited) {
  import format.{quote, sep}

  private var position = 0
  private val isSpaced = sep == " "
  private val found = ArrayBuffer.empty[Cell]
  private val Unclosed = -1
  private val TextFollows = -2

  /** Nothing, if a quote is still open at the end. */
  def cells(): Option[ArrayBuffer[Cell]] = {
    var at = skipPadding(0)
    var hasMore = true
    while (hasMore) {
      val after = if (quote.nonEmpty && line.startsWith(quote, at)) quoted(at) else TextFollows
      if (after == Unclosed) return None
      at = if (after >= 0) after else bare(at)
      position = at
      hasMore = !endsLine(at)
      if (hasMore) at = skipPadding(at + sep.length)
      if (isSpaced && endsLine(at)) hasMore = false
    }
    Some(found)
  }

  /** How many of the lines belong to the record. */
  def linesRead: Int = line.take(position).count(_ == '\n') + 1

  private def endsLine(at: Int) = at >= line.length || line(at) == '\n' || line(at) == '\r'

  private def separates(at: Int) = line.startsWith(sep, at) || (isSpaced && line(at) == '\t')

  private def isPadding(at: Int) = (line(at) == ' ' || line(at) == '\t') && (isSpaced || (format.trim && !separates(at)))

  private def skipPadding(from: Int): Int = {
    var at = from
    while (!endsLine(at) && isPadding(at)) at += 1
    at
  }

  private def bare(start: Int): Int = {
    var at = start
    while (!endsLine(at) && !separates(at)) at += 1
    var last = at
    while (last > start && isPadding(last - 1)) last -= 1
    found += Cell(line.substring(start, last), isQuoted = false)
    at
  }

  /** A quote within quotes is doubled, or follows a backslash in a field that only parses so. */
  private def quoted(opening: Int): Int = {
    val after = toClosingQuote(opening, format.backslashEscapes)
    if (after != TextFollows || format.backslashEscapes) after
    else Some(toClosingQuote(opening, backslashes = true, withinLine = true)).filter(_ >= 0).getOrElse(TextFollows)
  }

  private def toClosingQuote(opening: Int, backslashes: Boolean, withinLine: Boolean = false): Int = {
    val mark = quote.head
    val text = new StringBuilder
    var at = opening + 1
    while (at < line.length && !(withinLine && endsLine(at))) {
      val next = if (at + 1 < line.length) line(at + 1) else '\n'
      val escapes = if (backslashes) line(at) == '\\' && (next == mark || next == '\\') else line(at) == mark && next == mark
      if (escapes) at += 1
      else if (line(at) == mark) {
        val after = if (isSpaced) at + 1 else skipPadding(at + 1)
        if (!endsLine(after) && !separates(after)) return TextFollows
        found += Cell(text.result(), isQuoted = true)
        return after
      }
      text += line(at)
      at += 1
    }
    Unclosed
  }
}
