import java.math.{BigDecimal, RoundingMode}
import java.nio.charset.StandardCharsets.UTF_8
import java.time.{Duration, Instant, LocalDate, LocalDateTime, Period, ZoneId, ZoneOffset}
import java.time.temporal.ChronoUnit
import java.util.regex.Pattern
import org.apache.spark.sql.catalyst.util.IntervalUtils
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String
import scala.util.Try

/**
 * A column of the result, and the position of the file's column that it comes from. `decimal` and `dateOrder` say how
 * its values are written. A row without a `required` value is bad.
 */
final case class Field(
    name: String,
    position: Int,
    kind: String,
    decimal: Char = '.',
    dateOrder: String = "dmy",
    twoDigitYearStart: Int = 1969,
    units: Seq[String] = Nil,
    timeZone: String = "UTC",
    required: Boolean = false
) {
  val dataType: DataType = DataType.fromDDL(kind)
}

/** Reads numbers, booleans and dates in the spellings that Kindling takes. */
object Cells {
  private val Missing = "(?i)|na|n/a|n\\.a\\.|#n/a|#na|<na>|nat|null|none|nil|-|--|\u2013|\u2014|\\?|\\.".r
  private val SpreadsheetError = "#((DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC)!|NAME\\?)".r
  private val NotFinite = "(?i)([+-]?)(nan|inf|infinity)".r
  private def numeral(decimal: String, grouping: String) =
    (s"[+\u2212-]?(?:(?:\\d+|[1-9]\\d{0,2}(?:[$grouping'\u2019\u00a0\u202f]\\d{3})+)(?:[$decimal]\\d*)?|[$decimal]\\d+)" +
      "(?:[eE][+-]?\\d{1,3})?").r
  private val AccountingNegative = """^(?:\(([\d.,].*)\)|([\d.,].*)-)$""".r
  private val LooselyGrouped = """-?[1-9](?:\d{0,2}(?: \d{3})+|\d?(?:,\d\d)+,\d{3})\.\d+""".r
  private val WithExponent = """-?\d(?:\.\d+)?e\+\d\d""".r
  private val Numerals = Map('.' -> numeral(".", ","), ',' -> numeral(",", ". "))

  private val Months = "january february march april may june july august september october november december".split(' ')
  private val Numbered = """(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?!\d)(.*)""".r
  private val DayFirst = """(?i)(\d{1,2})(?:st|nd|rd|th|\.)?[ -]([a-z]{3,9})[.,]?[ -](\d{4}|\d\d)(?!\d)(.*)""".r
  private val MonthFirst = """(?i)([a-z]{3,9})\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})(?!\d)(.*)""".r
  private val Weekday = "(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ".r
  private val Time =
    """(?i)(?:T|,? +)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s?([ap]m)? ?(Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?""".r

  def meansMissing(text: String): Boolean = Missing.matches(text) || SpreadsheetError.matches(text)

  /** Nothing, if the text is no value of the field's kind. */
  def convert(text: String, field: Field): Option[Any] =
    convertBare(if (field.dataType.isInstanceOf[NumericType]) bareNumber(text, field.units) else text, field)

  /** A number without its unit, and with a minus in front where it is written `(1.00)` or `1.00-`. */
  private def bareNumber(written: String, units: Seq[String]): String = {
    if (written.forall(c => (c >= '0' && c <= '9') || c == '.')) return written
    def trimmed(part: String) = part.replaceAll("^[\\h\\v]+|[\\h\\v]+$", "")
    val text = written.map(c => if (c >= '\uff0b' && c <= '\uff19') (c - '\uff10' + '0').toChar else c)
    val unitless = units.map(unit => text.split(Pattern.quote(unit), -1)).collectFirst {
      case Array(before, after) if before.exists(_.isDigit) != after.exists(_.isDigit) => trimmed(before) + trimmed(after)
    }
    val signed = AccountingNegative.replaceFirstIn(trimmed(unitless.getOrElse(text)), "-$1$2").replace('\u2212', '-')
    if (LooselyGrouped.matches(signed)) signed.filterNot(" ,".contains(_)) else signed
  }

  private def convertBare(text: String, field: Field): Option[Any] = field.dataType match {
    case StringType => Some(text)
    case BinaryType => Some(text.getBytes(UTF_8))
    case LongType => whole(text, field.decimal)
    case IntegerType => whole(text, field.decimal).filter(_.isValidInt).map(_.toInt)
    case ShortType => whole(text, field.decimal).filter(_.isValidShort).map(_.toShort)
    case ByteType => whole(text, field.decimal).filter(_.isValidByte).map(_.toByte)
    case DoubleType => fraction(text, field.decimal).filter(number => !field.required || number.isFinite)
    case FloatType => fraction(text, field.decimal).map(_.toFloat)
    case exact: DecimalType =>
      Option.when(Numerals(field.decimal).matches(text))(new BigDecimal(ungrouped(text, field.decimal)))
        .map(_.setScale(exact.scale, RoundingMode.HALF_UP))
        .filter(_.precision <= exact.precision)
    case BooleanType =>
      if (text.matches("(?i)true|t|yes|y|1")) Some(true) else Option.when(text.matches("(?i)false|f|no|n|0"))(false)
    case DateType => Try(moment(text, field, field.timeZone)._1).toOption
    case TimestampType => Try(moment(text, field, field.timeZone)._2).toOption
    // A time that names its zone is the same instant wherever it is read.
    case TimestampNTZType =>
      Try(Seq("UTC", "+01:00").map(moment(text, field, _)._2)).toOption
        .collect { case Seq(inUtc, other) if inUtc != other => LocalDateTime.ofInstant(inUtc, ZoneOffset.UTC) }
    case YearMonthIntervalType(start, end) =>
      Try(Period.ofMonths(IntervalUtils.castStringToYMInterval(UTF8String.fromString(text), start, end))).toOption
    case DayTimeIntervalType(start, end) =>
      Try(Duration.of(IntervalUtils.castStringToDTInterval(UTF8String.fromString(text), start, end), ChronoUnit.MICROS)).toOption
  }

  private def whole(text: String, decimal: Char): Option[Long] =
    if (decimal == ',' && text.matches("[+-]?[1-9]\\d{0,2}\\.000")) None
    else text.toLongOption.orElse {
      if (WithExponent.matches(text)) Some(text.toDouble).filter(n => n.isWhole && n.abs < (1L << 53)).map(_.toLong)
      else text.replaceFirst(if (decimal == ',') "\\.0*$|,0$" else "\\.0*$", "").toLongOption
    }

  private def ungrouped(text: String, decimal: Char): String =
    text.filter(c => c.isLetterOrDigit || c == decimal || c == '+' || c == '-').replace(',', '.')

  private def fraction(text: String, decimal: Char): Option[Double] = text match {
    case _ if Numerals(decimal).matches(text) => ungrouped(text, decimal).toDoubleOption
    case NotFinite(_, word) if word.equalsIgnoreCase("nan") => Some(Double.NaN)
    case NotFinite(sign, _) => Some(if (sign == "-") Double.NegativeInfinity else Double.PositiveInfinity)
    case _ => None
  }

  private def moment(text: String, field: Field, timeZone: String): (LocalDate, Instant) = {
    val (order, start) = (field.dateOrder, field.twoDigitYearStart)
    def day(year: String, month: Int, dayOfMonth: String): LocalDate = {
      require(year.length == 2 || year.length == 4)
      LocalDate.of(if (year.length == 4) year.toInt else start + Math.floorMod(year.toInt - start, 100), month, dayOfMonth.toInt)
    }
    def monthOf(name: String) = Months.indexWhere(_.startsWith(name.toLowerCase)) + 1
    val unseparated = if (order == "ymd") """^(\d{4})(\d\d)(\d\d)$""" else """^(\d\d)(\d\d)(\d{4})$"""
    val separated = if (text.length == 8) text.replaceFirst(unseparated, "$1-$2-$3") else text
    val (date, time) = Weekday.replaceFirstIn(separated, "") match {
      case Numbered(a, b, c, rest) if a.length == 4 || order == "ymd" => (day(a, b.toInt, c), rest)
      case Numbered(a, b, c, rest) => (if (order == "dmy") day(c, b.toInt, a) else day(c, a.toInt, b), rest)
      case DayFirst(year, month, d, rest) if order == "ymd" && d.length == 2 => (day(year, monthOf(month), d), rest)
      case DayFirst(d, month, year, rest) => (day(year, monthOf(month), d), rest)
      case MonthFirst(month, d, year, rest) => (day(year, monthOf(month), d), rest)
    }
    def number(digits: String) = if (digits == null) 0 else digits.toInt
    val local = ZoneId.of(timeZone, ZoneId.SHORT_IDS)
    val instant = time match {
      case "" => date.atStartOfDay.atZone(local).toInstant
      case Time(h, minute, second, decimals, half, utc, sign, zoneHours, zoneMinutes) =>
        val hour = if (half == null) h.toInt else h.toInt % 12 + (if (half.equalsIgnoreCase("pm")) 12 else 0)
        val zone = (if (sign == "-") -60 else 60) * (number(zoneHours) * 60 + number(zoneMinutes))
        val micros = Option(decimals).getOrElse("").padTo(6, '0').take(6).toLong
        date.atTime(hour, minute.toInt, number(second))
          .atZone(if (utc == null && sign == null) local else ZoneOffset.UTC).toInstant
          .minusSeconds(zone).plus(micros, ChronoUnit.MICROS)
    }
    (date, instant)
  }
}
