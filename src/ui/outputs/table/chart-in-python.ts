import { literal } from '../../common/literal.ts';

/** Stands for the expression that gives the table's rows. */
export const DATA = '$data';

/** A string is matched whole, so that nothing in it is changed. */
const PART = /"(?:\\.|[^"\\])*"|'[^']*'|\b(\w+): |\{ | \}|\b(?:true|null|Plot|F|filterRows)\b|\$data|\n +/g;
const SPELLINGS = new Map(Object.entries({ '{ ': '{', ' }': '}', true: 'True', null: 'None' }));

/** A Python cell's table comes with Python, but a SQL cell's with its query in a template of JavaScript's. */
function withPythonQuery(data: string): string {
  return data.replace(
    /^spark\.sql\(`(.*)`\)$/s,
    (_, query: string) => `spark.sql(${literal(query.replace(/\\(.)/g, '$1'))})`,
  );
}

/** A chart's cell is calls with literal options, so its Python differs only in how those are spelt, and in its imports. */
export function inPython(chart: string, data: string): string {
  const used = new Set<string>();
  const body = chart.replace(PART, (part, key: string | undefined) => {
    used.add(part);
    if (key) return `'${key}': `;
    if (part.startsWith('\n')) return part + part.slice(1);
    return part === DATA ? withPythonQuery(data) : (SPELLINGS.get(part) ?? part);
  });
  const imports = [
    `from kindling import Plot${used.has('filterRows') ? ', filterRows' : ''}`,
    ...(used.has('F') ? ['from pyspark.sql import functions as F'] : []),
  ];
  return `${imports.join('\n')}\n\n${body}`;
}
