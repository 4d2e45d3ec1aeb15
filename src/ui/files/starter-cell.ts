import { percentOf } from '../../engine/sampling/sample-names.ts';
import type { Inspection } from '../../io/files/inspect/inspect.ts';
import type { Cell, Language } from '../../notebook/cell.ts';
import { literal, pythonLiteral } from '../common/literal.ts';
import type { ReadOptions } from './import-options.ts';
import { IN_PYTHON, IN_TYPESCRIPT } from './starter-analyses.ts';
import { variableFor } from './variable-name.ts';

/** Those of the sample dial's stops that leave the smallest file that needs them well within the budget. */
const FRACTIONS = [0.1, 0.05, 0.02, 0.01, 0.005, 0.001];
/** A sample has more vertices for each edge than the whole, and is drawn beside the part of the file that is being read. */
const MAX_SAMPLE_LOAD = 0.2;

function objectLiteral(object: object): string {
  const members = Object.entries(object).flatMap(([key, value]: [string, unknown]) => {
    if (value === undefined) return [];
    // Written plainly, this one name would set the object's prototype.
    const name = key === '__proto__' ? `[${literal(key)}]` : /^[a-z_]\w*$/i.test(key) ? key : literal(key);
    return `${name}: ${typeof value === 'object' && !Array.isArray(value) ? objectLiteral(value!) : literal(value)}`;
  });
  return members.length > 0 ? `{ ${members.join(', ')} }` : '';
}

function readCall(method: string, name: string, options: ReadOptions): string {
  return `spark.read.${method}(${[literal(name), objectLiteral(options)].filter(Boolean).join(', ')})`;
}

/** `kindling.read` finds a file's header and types as the import view does, which PySpark's `spark.read` does not. */
function pythonReadCall(method: string, name: string, options: ReadOptions): string {
  const keywords = Object.entries(options).flatMap(([key, value]: [string, unknown]) =>
    value === undefined ? [] : `${key}=${pythonLiteral(value)}`,
  );
  return `kindling.read.${method}(${[literal(name), ...keywords].join(', ')})`;
}

/** Where the sample dial has to stand for the cell's graph or model to fit in memory. */
export function starterFraction({ kind, load = 0 }: Inspection): number {
  if (load <= 1 || kind === 'table' || kind === 'lines') return 1;
  return FRACTIONS.find((fraction) => load * fraction <= MAX_SAMPLE_LOAD) ?? FRACTIONS.at(-1)!;
}

const DESCRIPTIONS = {
  graph: 'Ranks the vertices by PageRank, with a table, a chart and a view.',
  ratings: 'Trains ALS, measures it and recommends for one user.',
  table: 'Reads the file as a DataFrame, and as a view for SQL.',
  lines: 'Reads each line as a row, in a DataFrame and a view for SQL.',
};

export function describeStarter(inspection: Inspection): string {
  const { kind } = inspection;
  const fraction = starterFraction(inspection);
  if (fraction < 1)
    return `${DESCRIPTIONS[kind]} It is too large for memory, so this turns the sample dial to ${percentOf(fraction)}.`;
  return DESCRIPTIONS[kind];
}

/** The variables that each kind of cell declares for itself. */
const OWN_VARIABLES = {
  graph: ['ranked', 'leaders', 'bars', 'label', 'chart'],
  ratings: ['train', 'test', 'model', 'rmse', 'scored', 'scores', 'tastes', 'user', 'best'],
  table: [],
  lines: [],
};

/**
 * The source of a cell to follow `cells`. It reads the file with the inspected options into a variable and a view named
 * after it, and runs a typical first analysis. A graph's view has its edges.
 */
export function starterCell(
  name: string,
  options: ReadOptions,
  inspection: Inspection,
  cells: readonly Cell[],
  language: Language = 'code',
): string {
  const { kind, format, label, assignments } = inspection;
  const variable = variableFor(name, cells, OWN_VARIABLES[kind], language);
  const method = kind === 'lines' ? 'text' : kind !== 'table' ? kind : format === 'delimited' ? 'csv' : format!;
  const fraction = starterFraction(inspection);
  const [comment, end, analyses] = language === 'python' ? ['#', '', IN_PYTHON] : ['//', ';', IN_TYPESCRIPT];
  const remark = `${comment} This is too large for memory. Run it with the sample dial at ${percentOf(fraction)} or less.`;
  const hasRatings = assignments?.some(({ role }) => role === 'rating') ?? true;
  return [
    ...(fraction < 1 ? [remark] : []),
    language === 'python'
      ? `import kindling\n\n${variable} = ${pythonReadCall(method, name, options)}`
      : `const ${variable} = ${readCall(method, name, options)};`,
    `${variable}${kind === 'graph' ? '.edges' : ''}.createOrReplaceTempView('${variable}')${end}`,
    kind === 'graph'
      ? analyses.graph(variable, label)
      : kind === 'ratings'
        ? analyses.ratings(variable, hasRatings)
        : variable + end,
  ].join('\n');
}
