import { base64 } from '@scure/base';
import { arrayOf, INT, isNested, STRING, tupleOf } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { internalText } from '../formats/java-format.ts';
import { parseJsonPath, textAtPath } from '../formats/json-path.ts';
import { contentText, jsonDouble, JsonObject, jsonString, parseJson } from '../formats/json-text.ts';
import { valueText } from '../values/value-text.ts';
import { CallOptions } from './constants.ts';
import { fixed, memoizeLast, type Definition, type Definitions } from './definition.ts';
import { entry, unlisted } from './entry.ts';
import { fromJson } from './json-reading.ts';
import { TimeFormats, unsupportedField } from './record-fields.ts';

interface Layout {
  times: TimeFormats;
  isPretty: boolean;
  skipsNulls: boolean;
}

/** `depth` counts the objects around the value. */
export function jsonWriterOf(type: DataType, layout: Layout, depth = 0): (value: Value) => string {
  const { times, isPretty, skipsNulls } = layout;
  const [space, lineBreak] = isPretty ? [' ', `\n${'  '.repeat(depth)}`] : ['', ''];
  const member = (key: string, text: string): string =>
    `${lineBreak}${space}${space}${jsonString(key)}${space}:${space}${text}`;
  const objectOf = (members: string[]): string => `{${members.join(',')}${members.length > 0 ? lineBreak : space}}`;

  function presentWriter(): (value: never) => string {
    switch (type.kind) {
      case 'struct': {
        const fields = type.fields.map((field) => ({
          name: field.name,
          write: jsonWriterOf(field.type, layout, depth + 1),
        }));
        return (values: Value[]) =>
          objectOf(
            fields.flatMap(({ name, write }, i) =>
              values[i] === null && skipsNulls ? [] : member(name, write(values[i])),
            ),
          );
      }
      case 'map': {
        const write = jsonWriterOf(type.value, layout, depth + 1);
        return (entries: Value[][]) =>
          objectOf(entries.map(([key, value]) => member(internalText(key, type.key), write(value))));
      }
      case 'array': {
        const write = jsonWriterOf(type.element, layout, depth);
        return (elements: Value[]) => `[${elements.map((element) => space + write(element)).join(',')}${space}]`;
      }
      case 'float':
      case 'double':
        return (value: number) => jsonDouble(value, valueText(value, type));
      case 'binary':
        return (bytes: Uint8Array) => `"${base64.encode(bytes)}"`;
      case 'date':
      case 'timestamp':
      case 'timestamp_ntz': {
        const write = times.writer(type.kind);
        return (value) => jsonString(write(value));
      }
      case 'string':
      case 'calendar_interval':
      case 'year_month_interval':
      case 'day_time_interval':
        return (value) => jsonString(valueText(value, type));
      case 'object':
        throw unsupportedField('to_json', type);
      default:
        return (value) => internalText(value, type);
    }
  }

  const write = presentWriter();
  return (value) => (value === null ? 'null' : write(value as never));
}

const toJson: Definition = (types, args) => {
  if (types.length < 1 || types.length > 2 || !isNested(types[0])) return undefined;
  const options = new CallOptions('to_json', args[1]);
  const layout = {
    times: new TimeFormats(options),
    isPretty: options.flag('pretty'),
    skipsNulls: options.flag('ignoreNullFields', true),
  };
  options.refuseOthers();
  return { params: types, returns: STRING, run: jsonWriterOf(types[0], layout) };
};

const atPath: Definition = (types, args) => {
  const pathFor = memoizeLast(parseJsonPath);
  const run = (text: string, pathText: string): Value => {
    const [json, path] = [parseJson(text), pathFor(pathText)];
    return json === undefined || !path ? null : textAtPath(json, path);
  };
  return fixed([STRING, STRING], STRING, run)(types, args);
};

function entriesOf(text: string): JsonObject['entries'] | undefined {
  const json = parseJson(text);
  return json instanceof JsonObject ? json.entries : undefined;
}

function valuesAt(text: string | null, ...keys: (string | null)[]): Value[] {
  const entries = entriesOf(text ?? '') ?? [];
  return keys.map((sought) => {
    const found = entries.findLast(([key, value]) => key === sought && value !== null);
    return found ? contentText(found[1]) : null;
  });
}

function arrayLength(text: string): number | null {
  const json = parseJson(text);
  return Array.isArray(json) ? json.length : null;
}

export const JSON_FUNCTIONS: Definitions = {
  from_json: entry(
    'column, schema: string, options?: options',
    "Reads JSON by a schema such as `'a INT, b ARRAY<STRING>'`. What does not fit is null.",
    fromJson,
  ),
  to_json: entry('column, options?: options', 'A struct, an array or a map as JSON.', toJson),
  get_json_object: entry(
    'column, path: string',
    "The part of a JSON text at a path such as `'$.a[0].b'`, as text.",
    atPath,
  ),
  json_array_length: entry(
    'column',
    'The length of a JSON array, or null for any other text.',
    fixed([STRING], INT, arrayLength),
  ),
  json_object_keys: entry(
    'column',
    'The keys of a JSON object, or null for any other text.',
    fixed([STRING], arrayOf(STRING), (text: string) => entriesOf(text)?.map(([key]) => key) ?? null),
  ),
  $json_tuple: unlisted((types) => ({
    params: types,
    returns: tupleOf(...types.slice(1)),
    run: valuesAt,
    takesNulls: true,
  })),
};
