import stringWidth from 'string-width';
import { typeName } from '../../engine/data/columns/data-types.ts';
import type { DataType, Schema } from '../../engine/data/columns/types.ts';

const MIN_COLUMN_CHARACTERS = 3;

function cellText(text: string, truncate: number): string {
  const characters = Array.from(text.replace(/[\n\r\t]/g, (control) => JSON.stringify(control).slice(1, -1)));
  if (truncate === 0 || characters.length <= truncate) return characters.join('');
  return truncate < 4 ? characters.slice(0, truncate).join('') : `${characters.slice(0, truncate - 3).join('')}...`;
}

/** A table as Spark's `show` draws it. The first row is the header. Cells are cut to `truncate` characters, unless it is 0. */
export function gridText(rows: string[][], truncate: number): string {
  const cells = rows.map((row) => row.map((text) => cellText(text, truncate)));
  const widths = cells[0].map((_, i) =>
    cells.reduce((width, row) => Math.max(width, stringWidth(row[i])), MIN_COLUMN_CHARACTERS),
  );
  const pad = (text: string, i: number): string => {
    const spaces = ' '.repeat(widths[i] - stringWidth(text));
    return truncate === 0 ? text + spaces : spaces + text;
  };
  const rule = `+${widths.map((width) => '-'.repeat(width)).join('+')}+`;
  const [header, ...body] = cells.map((row) => `|${row.map(pad).join('|')}|`);
  return [rule, header, rule, ...body, rule].join('\n');
}

function partsOf(type: DataType): Schema {
  if (type.kind === 'array') return [{ name: 'element', type: type.element }];
  if (type.kind === 'map')
    return [
      { name: 'key', type: type.key },
      { name: 'value', type: type.value },
    ];
  return type.kind === 'struct' ? type.fields : [];
}

function fieldLines(fields: Schema, indent: string): string[] {
  return fields.flatMap(({ name, type }) => {
    const parts = partsOf(type);
    return [
      `${indent}-- ${name}: ${parts.length > 0 ? type.kind : typeName(type)}`,
      ...fieldLines(parts, `${indent}    |`),
    ];
  });
}

export function schemaText(schema: Schema): string {
  return ['root', ...fieldLines(schema, ' |')].join('\n');
}
