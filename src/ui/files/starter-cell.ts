import type { GraphFileOptions, RatingsOptions } from '../../api/read/options.ts';
import type { Inspection } from '../../io/files/inspect/inspect.ts';

export type ReadOptions = GraphFileOptions & RatingsOptions;

/** Names come from untrusted files, so they enter the cell's source only as literals. */
function literal(value: unknown): string {
  return typeof value === 'string' && /^[\w .,;:|/()-]*$/.test(value) ? `'${value}'` : JSON.stringify(value);
}

function readCall(method: string, name: string, options: ReadOptions): string {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const list = given.map(([option, value]) => `${option}: ${literal(value)}`).join(', ');
  return `spark.read.${method}(${literal(name)}${list && `, { ${list} }`})`;
}

function graphCell(read: string, label: string | undefined): string {
  const vertex = label ? `\`\${v[${literal(label)}] ?? ''} (\${v.id})\`` : 'String(v.id)';
  return `const graph = ${read};
const ranked = graph.pageRank();
const leaders = ranked.vertices.orderBy(F.desc('pagerank'));
display(leaders.limit(10));

const bars = (await leaders.take(12)).map((v) => ({ vertex: ${vertex}, pagerank: v.pagerank }));
display(Plot.barX(bars, { x: 'pagerank', y: 'vertex', sort: { y: '-x' }, fill: '#e8702a', tip: true })
  .plot({ marginLeft: 180, x: { grid: true }, y: { type: 'band', label: null } }));

ranked.view({ size: 'pagerank', color: 'pagerank'${label ? `, label: ${literal(label)}` : ''} });`;
}

function ratingsCell(read: string, hasRatings: boolean): string {
  const measure = hasRatings
    ? `const model = await ALS.fit(train, { rank: 10, regParam: 0.15, seed: 1 });
const { rmse, scored } = await model.evaluate(test);
console.log(scored > 0 ? \`Test RMSE: \${rmse.toFixed(3)}\` : 'Too few ratings to measure the RMSE.');`
    : `const model = await ALS.fit(train, { implicitPrefs: true, rank: 16, seed: 1 });
display(await model.evaluate(test));`;
  return `const ratings = ${read};
const [train, test] = ratings.randomSplit([0.8, 0.2], { seed: 1 });
${measure}

// Implicit ALS learns from what people chose, which makes better lists.
const tastes = await ALS.fit(ratings, { implicitPrefs: true, rank: 16, seed: 1 });
const [{ user }] = await ratings.take(1);
console.log(\`Recommendations for user \${user}:\`);
await tastes.recommend(user, 10);`;
}

/** The source of a cell that reads the file with the inspected options, and runs a typical first analysis of it. */
export function starterCell(
  name: string,
  options: ReadOptions,
  { kind, format, label, assignments }: Inspection,
): string {
  if (kind === 'graph') return graphCell(readCall('graph', name, options), label);
  if (kind === 'table') {
    return `const data = ${readCall(format === 'json' || format === 'parquet' ? format : 'csv', name, options)};\ndata;`;
  }
  return ratingsCell(readCall('ratings', name, options), assignments?.some(({ role }) => role === 'rating') ?? true);
}
