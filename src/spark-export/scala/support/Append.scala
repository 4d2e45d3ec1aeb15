import java.io.{BufferedReader, InputStreamReader}
import java.nio.charset.StandardCharsets.UTF_8
import java.util.UUID
import org.apache.hadoop.fs.{FileSystem, Path}
import org.apache.hadoop.io.compress.CompressionCodecFactory
import org.apache.spark.sql.SparkSession
import scala.util.Using

/** Several writes to one name, or one that may find its folder there. Spark's own append would mix any columns. */
object Append {
  private val PartNumber = """part-(?:[mr]-)?(\d{1,9}).*""".r

  /** Each step is a mode and its write. Only the first may be "ignore" or "error", and only a later one "dynamic". */
  def apply(steps: (String, Output)*): Output = new Output(steps.head._2.name, run(steps, _), mayExist = steps.head._1 != "error")

  private def run(steps: Seq[(String, Output)], folder: Path): Unit = {
    val files = folder.getFileSystem(SparkSession.active.sparkContext.hadoopConfiguration)
    val scratch = new Path(folder.getParent, s"_writing-${UUID.randomUUID()}")
    val isThere = files.exists(folder)
    val target = if (isThere) folder else new Path(scratch, "all")
    try {
      for (((mode, output), i) <- steps.zipWithIndex if !(isThere && mode == "ignore")) {
        val added = new Path(scratch, i.toString)
        output.save(added)
        if (files.exists(target)) add(files, output.name, added, target, mode == "dynamic") else move(files, added, target)
      }
      if (!isThere) move(files, target, folder)
    } finally files.delete(scratch, true)
  }

  private def move(files: FileSystem, from: Path, to: Path): Unit = {
    files.mkdirs(to.getParent)
    if (!files.rename(from, to)) sys.error(s"$from could not be moved to $to.")
  }

  private def add(files: FileSystem, name: String, from: Path, folder: Path, replaces: Boolean): Unit = {
    if (!files.getFileStatus(folder).isDirectory) sys.error(s"$folder is a single file, and Spark appends only to a folder.")
    val (present, added) = (Write.partsIn(files, folder), Write.partsIn(files, from))
    for (old <- present.find(hasRows(files, _)); fresh <- added.find(hasRows(files, _))) {
      val (before, now) = (describe(files, old), describe(files, fresh))
      if (before != now) sys.error(s"Rows with $now cannot be appended to $name, which has $before. Select and cast the columns to match.")
    }
    val next = present.map(_._2.getName).collect { case PartNumber(number) => number.toInt + 1 }.maxOption.getOrElse(0)
    for (((subfolders, file), i) <- added.zipWithIndex) {
      val subfolder = subfolders.foldLeft(folder)((parent, child) => new Path(parent, new Path(null, null, s"./$child")))
      move(files, file, new Path(subfolder, f"part-${next + i}%05d" + file.getName.dropWhile(_ != '.')))
    }
    val written = added.map(_._1).toSet
    if (replaces) for ((subfolders, file) <- present if written(subfolders)) files.delete(file, false)
    files.create(new Path(folder, "_SUCCESS")).close()
  }

  private def firstLine(files: FileSystem, file: Path): Option[String] = {
    val codec = Option(new CompressionCodecFactory(files.getConf).getCodec(file))
    Using.resource(files.open(file)) { raw =>
      Option(new BufferedReader(new InputStreamReader(codec.fold[java.io.InputStream](raw)(_.createInputStream(raw)), UTF_8)).readLine())
    }
  }

  private def hasRows(files: FileSystem, part: (Seq[String], Path)): Boolean = firstLine(files, part._2).nonEmpty

  /** What two files of one table have in common. */
  private def describe(files: FileSystem, part: (Seq[String], Path)): String = {
    import SparkSession.active
    val (subfolders, file) = part
    val pattern = file.toString.replaceAll("""[\\*?\[\]{}]""", """\\$0""")
    val columns = file.getName.stripSuffix(".gz").split('.').last match {
      case "parquet" => active.read.parquet(pattern).schema.map(field => s"${field.name} ${field.dataType.catalogString}").sorted.mkString(", ")
      case "json" => active.read.json(active.createDataset(firstLine(files, file).toSeq)(org.apache.spark.sql.Encoders.STRING)).columns.mkString(", ")
      case "csv" => firstLine(files, file).mkString.replace("\"", "")
      case other => other
    }
    s"the columns ($columns)" + subfolders.map(subfolder => s" by ${subfolder.takeWhile(_ != '=')}").mkString
  }
}
