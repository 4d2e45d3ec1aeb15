import org.apache.hadoop.fs.{FileSystem, Path}
import org.apache.spark.sql.{DataFrame, DataFrameWriter, Row}
import org.apache.spark.sql.functions.{lit, nullif}
import org.apache.spark.sql.types._

object Write {
  def parquet(name: String, table: => DataFrame, partitionBy: Seq[String] = Nil, compression: String = "snappy"): Output =
    new Output(name, folder => writer(Columns.writable(table), partitionBy, compression).parquet(folder.toString))

  def text(name: String, table: => DataFrame, partitionBy: Seq[String] = Nil, compression: String = "none"): Output =
    new Output(name, folder => writer(Columns.writable(table), partitionBy, compression).text(folder.toString))

  def json(name: String, table: => DataFrame, partitionBy: Seq[String] = Nil, compression: String = "none"): Output =
    new Output(
      name,
      folder =>
        writer(Columns.writableAsJson(table), partitionBy, compression)
          .option("ignoreNullFields", false)
          .option("timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX")
          .option("timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS")
          .json(folder.toString)
    )

  private def writer(table: DataFrame, partitionBy: Seq[String], compression: String): DataFrameWriter[Row] =
    withFolderNames(table, partitionBy).write.partitionBy(partitionBy: _*).option("compression", compression)

  /** Empty text goes in the folder of null, so rows must be sorted as if it were null. */
  def withFolderNames(table: DataFrame, partitionBy: Seq[String]): DataFrame = table.select(table.schema.map { field =>
    val column = Columns.named(field.name)
    if (field.dataType == StringType && partitionBy.contains(field.name)) nullif(column, lit("")).as(field.name) else column
  }: _*)

  /** A table's data files in order, each with the subfolders that it is in. */
  def partsIn(files: FileSystem, folder: Path, subfolders: Seq[String] = Nil): Seq[(Seq[String], Path)] =
    files.listStatus(folder).toSeq.sortBy(_.getPath.getName).flatMap { entry =>
      val name = entry.getPath.getName
      if (entry.isDirectory && name.contains('=')) partsIn(files, entry.getPath, subfolders :+ name)
      else if (entry.isDirectory) sys.error(s"$folder holds the folder $name, which is no part of a table.")
      else if (name.startsWith("_") || name.startsWith(".")) Nil
      else Seq(subfolders -> entry.getPath)
    }
}
