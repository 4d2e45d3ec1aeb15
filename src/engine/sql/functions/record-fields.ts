// What the functions of JSON and of CSV share: schemas, the text of times, and what to do with a malformed record.
import { KindlingError } from '../../core/common/errors.ts';
import { fieldsOf, typeName } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { boundText, type Bound } from '../bound.ts';
import { parseSchemaText, parseTypeText } from '../syntax/parse.ts';
import { dayOfTimestamp, timestampOf } from '../values/calendar.ts';
import { parseDate, parseTimestamp, parseWrittenTime } from '../values/date-text.ts';
import { ValueError } from '../values/longs.ts';
import { sessionZone } from '../values/session-zone.ts';
import { UTC, zoneNamed, type Zone } from '../values/zones.ts';
import { constantText, type CallOptions } from './constants.ts';
import { timestampFormatter } from './date-formatter.ts';
import { timestampParser, writtenTimeParser } from './date-parser.ts';

/** Of `a INT, b STRING`, or of a type such as `ARRAY<INT>`. */
export function schemaOf(caller: string, arg: Bound): DataType {
  const text = constantText(arg);
  if (text === undefined)
    throw new KindlingError(
      `The schema of ${caller} must be constant text, such as 'a INT, b STRING', but it is ${boundText(arg)}.`,
    );
  if (/^\s*\{/.test(text)) throw new KindlingError(`A schema in JSON is not supported. Write it as 'a INT, b STRING'.`);
  return /^\s*(array|map|struct)\s*</i.test(text)
    ? parseTypeText(text)
    : { kind: 'struct', fields: parseSchemaText(text) };
}

/** As `schema_of_json` writes a type. */
export function schemaText(type: DataType): string {
  if (type.kind === 'array') return `ARRAY<${schemaText(type.element)}>`;
  if (type.kind !== 'struct') return typeName(type).toUpperCase();
  const quoted = (name: string): string => (/^[a-z_]\w*$/i.test(name) ? name : `\`${name.replaceAll('`', '``')}\``);
  return `STRUCT<${type.fields.map((field) => `${quoted(field.name)}: ${schemaText(field.type)}`).join(', ')}>`;
}

export function unsupportedField(caller: string, type: DataType): KindlingError {
  return new KindlingError(
    `In ${caller}, a field of type ${typeName(type)} is not supported. Use a string, and cast it.`,
  );
}

type TimeKind = 'date' | 'timestamp' | 'timestamp_ntz';

const WRITTEN_PATTERNS: Record<TimeKind, string> = {
  date: 'yyyy-MM-dd',
  timestamp: "yyyy-MM-dd'T'HH:mm:ss.SSSXXXXX",
  timestamp_ntz: "yyyy-MM-dd'T'HH:mm:ss.SSS",
};

export class TimeFormats {
  private readonly patterns: Record<TimeKind, string | undefined>;
  readonly zone: Zone | undefined;

  constructor(options: CallOptions) {
    this.patterns = {
      date: options.text('dateFormat'),
      timestamp: options.text('timestampFormat'),
      timestamp_ntz: options.text('timestampNTZFormat'),
    };
    const zoneName = options.text('timeZone');
    this.zone = zoneName === undefined ? undefined : zoneNamed(zoneName);
  }

  hasPattern(kind: TimeKind): boolean {
    return this.patterns[kind] !== undefined;
  }

  /** Without a pattern, it reads what a cast does. */
  reader(kind: TimeKind): (text: string) => Long | undefined {
    const pattern = this.patterns[kind];
    if (pattern === undefined && kind === 'date') return parseDate;
    const parse = pattern === undefined ? parseTimestamp : timestampParser(pattern);
    if (kind === 'timestamp') return (text) => parse(text, this.zone ?? sessionZone());
    const parseWritten = pattern === undefined ? parseWrittenTime : writtenTimeParser(pattern);
    return (text) => {
      const written = parseWritten(text);
      if (kind === 'date') return written && dayOfTimestamp(written.local);
      return written?.zone ? undefined : written?.local;
    };
  }

  writer(kind: TimeKind): (value: Long) => string {
    const format = timestampFormatter(this.patterns[kind] ?? WRITTEN_PATTERNS[kind]);
    if (kind === 'timestamp') return (instant) => format(instant, this.zone ?? sessionZone());
    return (value) => format(kind === 'date' ? timestampOf(value as number) : value, UTC);
  }
}

interface MalformedHandler {
  /** The name of the field that gets a malformed text. */
  corruptName: string;
  /** Gives the result, from as much of the text as could be read. */
  onMalformed: (text: string, partial: Value) => Value;
}

export function malformedHandler(options: CallOptions, schema: DataType): MalformedHandler {
  const fails = options.choice('mode', ['permissive', 'failfast'], 'permissive') === 'failfast';
  const corruptName = options.text('columnNameOfCorruptRecord') ?? '_corrupt_record';
  const fields = fieldsOf(schema);
  if (fields.some(({ name, type }) => name === corruptName && type.kind !== 'string'))
    throw new KindlingError(`The field ${corruptName} takes the text of a malformed record, so it must be a string.`);
  const onMalformed = (text: string, partial: Value): Value => {
    if (fails)
      throw new ValueError(
        `${options.caller} cannot read '${text.slice(0, 100)}' as ${typeName(schema)}. Leave out the mode FAILFAST to get nulls instead.`,
      );
    if (schema.kind !== 'struct') return partial;
    return fields.map(({ name }, i) => (name === corruptName ? text : ((partial as Value[] | null)?.[i] ?? null)));
  };
  return { corruptName, onMalformed };
}
