import type { GraphFileOptions, RatingsOptions } from '../../api/read/options.ts';
import type { Inspection } from '../../io/files/inspect/inspect.ts';
import type { Cell } from '../../notebook/cell.ts';
import { literal } from '../common/literal.ts';
import { variableFor } from './variable-name.ts';

export type ReadOptions = GraphFileOptions & RatingsOptions;

function readCall(method: string, name: string, options: ReadOptions): string {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const list = given.map(([option, value]) => `${option}: ${literal(value)}`).join(', ');
  return `spark.read.${method}(${literal(name)}${list && `, { ${list} }`})`;
}

/** The variables that each kind of cell declares for itself. */
const OWN_VARIABLES = {
  graph: ['ranked', 'leaders', 'bars'],
  ratings: ['train', 'test', 'model', 'rmse', 'scored', 'tastes', 'user'],
  table: [],
};

function graphAnalysis(graph: string, label: string | undefined): string {
  const vertex = label ? `\`\${v[${literal(label)}] ?? ''} (\${v.id})\`` : 'String(v.id)';
  return `const ranked = ${graph}.pageRank();
const leaders = ranked.vertices.orderBy(F.desc('pagerank'));
display(leaders.limit(10));

const bars = (await leaders.take(12)).map((v) => ({ vertex: ${vertex}, pagerank: v.pagerank }));
display(Plot.barX(bars, { x: 'pagerank', y: 'vertex', sort: { y: '-x' }, tip: true })
  .plot({ x: { grid: true }, y: { type: 'band', label: null } }));

ranked.view({ size: 'pagerank', color: 'pagerank'${label ? `, label: ${literal(label)}` : ''} });`;
}

function ratingsAnalysis(ratings: string, hasRatings: boolean): string {
  const measure = hasRatings
    ? `const model = await ALS.fit(train, { rank: 10, regParam: 0.15, seed: 1 });
const { rmse, scored } = await model.evaluate(test);
console.log(scored > 0 ? \`Test RMSE: \${rmse.toFixed(3)}\` : 'Too few ratings to measure the RMSE.');`
    : `const model = await ALS.fit(train, { implicitPrefs: true, rank: 16, seed: 1 });
display(await model.evaluate(test));`;
  return `const [train, test] = ${ratings}.randomSplit([0.8, 0.2], { seed: 1 });
${measure}

// Implicit ALS learns from what people chose, which makes better lists.
const tastes = await ALS.fit(${ratings}, { implicitPrefs: true, rank: 16, seed: 1 });
const [{ user }] = await ${ratings}.take(1);
console.log(\`Recommendations for user \${user}:\`);
await tastes.recommend(user, 10);`;
}

/**
 * The source of a cell to follow `cells`. It reads the file with the inspected options into a variable and a view named
 * after it, and runs a typical first analysis. A graph's view has its edges.
 */
export function starterCell(
  name: string,
  options: ReadOptions,
  { kind, format, label, assignments }: Inspection,
  cells: readonly Cell[],
): string {
  const variable = variableFor(name, cells, OWN_VARIABLES[kind]);
  const method = kind !== 'table' ? kind : format === 'json' || format === 'parquet' ? format : 'csv';
  const reading = `const ${variable} = ${readCall(method, name, options)};
${variable}${kind === 'graph' ? '.edges' : ''}.createOrReplaceTempView('${variable}');`;
  if (kind === 'table') return `${reading}\n${variable};`;
  if (kind === 'graph') return `${reading}\n${graphAnalysis(variable, label)}`;
  return `${reading}\n${ratingsAnalysis(variable, assignments?.some(({ role }) => role === 'rating') ?? true)}`;
}
