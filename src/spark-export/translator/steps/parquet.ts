// How Spark is to read the columns of Parquet files so that it gets Kindling's values.
import {
  arrayOf,
  BINARY,
  decimalOf,
  elementType,
  fieldsOf,
  holdsKind,
  isFloating,
  isNested,
  isTemporal,
  LONG,
  mapOf,
  MAX_PRECISION,
  sameType,
  typeName,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType, Field } from '../../../engine/data/columns/types.ts';
import type { ColumnNode, Leaf } from '../../../io/files/parquet/footer/schema.ts';
import { findField, mergeTypes } from '../../../io/files/parquet/merge-parts.ts';
import type { ParquetColumn } from '../../../io/files/parquet/read-parquet.ts';
import type { ReadSettings } from '../../../io/files/rows/read-options.ts';
import { sqlName } from '../../text/sql.ts';

/** Why Spark cannot read a column as Kindling does, as the rest of a sentence about it. */
export class UnlikeSpark extends Error {}

const UNKNOWN_TO_SPARK: Partial<Record<Leaf['meaning']['kind'], string>> = {
  time: 'times of day',
  uuid: 'UUIDs',
  geometry: 'geometries',
  interval: "Parquet's intervals",
};

/** A column in the reader's schema, unless it has nothing to read, and the SQL that gives Kindling's values from it. */
export interface SparkColumn {
  field?: Field;
  sql: string;
}

/** The digits after the point of a second, for a time that Spark can read only as a count. */
function countedDigits({ meaning, physical }: Leaf): number | undefined {
  if (meaning.kind === 'duration') return meaning.digits === 6 ? undefined : meaning.digits;
  return meaning.kind === 'timestamp' && meaning.digits === 9 && physical === 'INT64' ? 9 : undefined;
}

function leafType(leaf: Leaf, type: DataType): DataType {
  const { meaning, width } = leaf;
  const unknown =
    meaning.kind === 'float' && width === 2
      ? 'floats of 16 bits'
      : meaning.kind === 'decimal' && meaning.precision > MAX_PRECISION
        ? `decimals of ${meaning.precision} digits`
        : meaning.kind === 'timestamp' && type.kind === 'long' && leaf.physical === 'INT96'
          ? 'INT96 timestamps as numbers'
          : UNKNOWN_TO_SPARK[meaning.kind];
  if (unknown) throw new UnlikeSpark(`holds ${unknown}, which Spark does not read`);
  if (meaning.kind === 'unsigned' && width === 8) return decimalOf(20, 0);
  if (countedDigits(leaf) !== undefined) return LONG;
  return type.kind === 'string' && leaf.physical === 'FIXED_LEN_BYTE_ARRAY' ? BINARY : type;
}

/** The type as which Spark reads a node that Kindling decodes as `type`. */
function storedType(node: ColumnNode, type: DataType, isInside = false): DataType {
  if (node.kind === 'variant') throw new UnlikeSpark('holds variants, which Spark does not read as text');
  if (node.kind === 'leaf') {
    if (isInside && countedDigits(node) !== undefined && type.kind !== 'long')
      throw new UnlikeSpark('has nested times in a unit that Spark does not read, such as nanoseconds');
    return leafType(node, type);
  }
  if ('element' in node) {
    const element = storedType(node.element, elementType(type), true);
    return node.kind === 'list' ? arrayOf(element) : mapOf(fieldsOf(element)[0].type, fieldsOf(element)[1].type);
  }
  const fields = fieldsOf(type).map(({ name, type: own }, i) => ({
    name,
    type: storedType(node.fields[i].node, own, true),
  }));
  return { kind: 'struct', fields };
}

/** Whether Spark's reader widens a node's own type to `wanted`. It matches fields by name, and fills in missing ones. */
function widens(node: ColumnNode, own: DataType, wanted: DataType): boolean {
  if (sameType(own, wanted)) return true;
  if (node.kind === 'leaf') {
    const isSigned = node.meaning.kind === 'integer';
    if (wanted.kind === 'decimal')
      return isSigned ? wanted.precision - wanted.scale >= 20 : node.meaning.kind === 'decimal';
    return wanted.kind === 'double' && isSigned && node.physical === 'INT32';
  }
  if (own.kind !== wanted.kind) return false;
  if ('element' in node) return widens(node.element, elementType(own), elementType(wanted));
  return fieldsOf(own).every(({ name, type }, i) =>
    widens(node.fields[i].node, type, findField(fieldsOf(wanted), name)?.type ?? type),
  );
}

function valueSql(column: string, node: ColumnNode, type: DataType): string {
  if (node.kind !== 'leaf' || type.kind === 'long') return column;
  if (node.meaning.kind === 'bytes' && type.kind === 'string')
    return `if(is_valid_utf8(string(${column})), string(${column}), '0x' || lower(hex(${column})))`;
  const digits = countedDigits(node);
  if (digits === undefined) return column;
  // Division rounds towards zero, and Kindling rounds down.
  const micros =
    digits === 9 ? `(${column} DIV 1000 - int(${column} % 1000 < 0))` : `(${column} * ${10 ** (6 - digits)})`;
  if (type.kind === 'timestamp') return `timestamp_micros(${micros})`;
  const interval = `INTERVAL '0.000001' SECOND * ${micros}`;
  return type.kind === 'timestamp_ntz' ? `TIMESTAMP_NTZ '1970-01-01 00:00:00' + ${interval}` : interval;
}

/** Whether Spark's cast gives what Kindling reads. It takes a struct's fields by position, and times in the session's zone. */
function castAgrees(from: DataType, to: DataType, { timeZone }: ReadSettings): boolean {
  if (sameType(from, to)) return true;
  if (to.kind === 'string') return !isFloating(from) && !isTemporal(from) && !isNested(from);
  const dropsZone = holdsKind(from, 'timestamp') && holdsKind(to, 'timestamp_ntz');
  return !holdsKind(to, 'struct') && !(dropsZone && timeZone);
}

/** `files` are the names of the parts. */
export function sparkColumn({ merged, readings }: ParquetColumn, files: string[], settings: ReadSettings): SparkColumn {
  const obstacle = readings.find((reading) => reading.obstacle)?.obstacle;
  if (obstacle) throw new UnlikeSpark(obstacle.split('. ')[0]);
  if (merged.inParts.some((own) => own?.index))
    throw new UnlikeSpark('is a pandas index that only the footer has, and Spark does not read that');
  if (merged.inParts.some((own) => own && own.name.toLowerCase() !== merged.name.toLowerCase()))
    throw new UnlikeSpark('has no name in the file, or one that differs from another only in letter case');
  if (merged.type.kind === 'null') return { sql: 'NULL' };

  const column = sqlName(merged.name);
  const parts = merged.inParts.flatMap((own, part) => {
    if (!own) return [];
    const decoded = readings[part].node ? readings[part].sourceType : own.type;
    const node = own.node!;
    return [
      { file: files[part], node, decoded, stored: storedType(node, decoded), sql: valueSql(column, node, decoded) },
    ];
  });
  const [first] = parts;
  const common = (types: DataType[]): DataType => types.reduce((a, b) => mergeTypes(a, b) ?? a);
  const [stored, decoded] = [common(parts.map((part) => part.stored)), common(parts.map((part) => part.decoded))];
  const odd = parts.find((part) => part.sql !== first.sql || !widens(part.node, part.stored, stored));
  if (odd) {
    const other = parts.find((part) => part.sql !== odd.sql || !sameType(part.stored, odd.stored)) ?? first;
    throw new UnlikeSpark(
      `is stored in one way in ${odd.file} and in another in ${other.file}, which Spark does not merge`,
    );
  }
  const { type } = readings[0];
  if (!castAgrees(decoded, type, settings))
    throw new UnlikeSpark(`is read as ${typeName(type)}, and Spark's cast to that differs`);
  return { field: { name: merged.name, type: stored }, sql: first.sql };
}
