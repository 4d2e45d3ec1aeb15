import type { Api } from '../../../src/api/index.ts';
import type { Query, Workload } from './queries.ts';

type Row = (string | null)[];

/** Values are cast to text. */
export interface Answer {
  types?: string[];
  rows?: Row[];
  error?: string;
}

/** The lines for `answer.py`: first the views, then the queries. */
export function sparkRequests({ views, queries }: Workload): string[] {
  return [
    ...Object.entries(views).map(([view, sql]) => ({ view, sql, width: 0, zone: 'UTC' })),
    ...queries.map(({ sql, width, zone }) => ({ sql, width, zone })),
  ].map((request) => `${JSON.stringify(request)}\n`);
}

async function answer({ spark }: Api, { sql, width, zone }: Query): Promise<Answer> {
  spark.conf.set('spark.sql.session.timeZone', zone);
  try {
    const result = spark.sql(sql);
    const texts = Array.from({ length: width }, (_, i) => `CAST(c${i} AS STRING) AS c${i}`);
    const rows = await result.selectExpr(texts).collect();
    return {
      types: (await result.schema()).map(({ type }) => type),
      rows: rows.map((row) => Object.values(row) as Row),
    };
  } catch (error) {
    const { name, message } = error as Error;
    return { error: `${name}: ${message}` };
  }
}

export async function kindlingAnswers(api: Api, { views, queries }: Workload): Promise<Answer[]> {
  for (const [name, sql] of Object.entries(views))
    await api.spark.sql(sql).repartition(3).write.saveAsTable(name, { mode: 'overwrite' });
  const answers: Answer[] = [];
  for (const query of queries) answers.push(await answer(api, query));
  return answers;
}

/** Rows as lines that are equal where the values are. */
function lines(query: Query, { rows = [] }: Answer, normalize: (text: string, column: number) => string): string[] {
  const texts = rows.map((row) => JSON.stringify(row.map((text, i) => text && normalize(text, i))));
  return query.isOrdered ? texts : texts.toSorted();
}

function agree(
  query: Query,
  ours: Answer,
  spark: Answer,
  normalize = (text: string, _column: number) => text,
): boolean {
  if (ours.error ?? spark.error) return spark.error !== undefined && /^(Kindling|Value)Error/.test(ours.error ?? '');
  const [a, b] = [ours, spark].map((side) => JSON.stringify([side.types, lines(query, side, normalize)]));
  return a === b;
}

type Difference = (query: Query, ours: Answer, spark: Answer) => boolean;

function onlySparkFails(message: RegExp): Difference {
  return (_, ours, spark) => !ours.error && message.test(spark.error ?? '');
}

/** Each is in the manual's list of differences from Spark. */
const DOCUMENTED: Record<string, Difference> = {
  'the text of a double or a float': (query, ours, spark) =>
    agree(query, ours, spark, (text, column) => {
      const type = spark.types![column];
      if (!/float|double/.test(type)) return text;
      return text.replaceAll(/\d\.\d+E-?\d+/g, (digits) =>
        String(type.includes('float') ? Math.fround(+digits) : +digits),
      );
    }),
  'an untyped NULL': onlySparkFails(/^\[DATATYPE_MISMATCH.*("VOID"|Null typed)/),
  'elements of two types': onlySparkFails(
    /^\[DATATYPE_MISMATCH\.((ARRAY_FUNCTION|MAP_FUNCTION|BINARY_ARRAY)_DIFF_TYPES|.*incompatible types \("(ARRAY|STRUCT)<)/,
  ),
  'DIV of doubles': onlySparkFails(/^\[DATATYPE_MISMATCH.* div .*not "DOUBLE"/),
  'text with a fraction, divided by an integer': (query, ours, spark) =>
    query.sql.includes(' / ') && onlySparkFails(/^\[CAST_INVALID_INPUT.* to "BIGINT"/)(query, ours, spark),
  'DIV past a bigint': (query, ours, spark) =>
    query.sql.includes(' DIV ') && /The result -?\d+ overflows a 64-bit/.test(ours.error ?? '') && !spark.error,
  'the last digits of a double': (query, ours, spark) =>
    query.isApproximate === true &&
    agree(query, ours, spark, (text, column) =>
      spark.types![column] === 'double' ? Number(text).toPrecision(11) : text,
    ),
};

/** Gives `agrees`, `differs`, or the name of a documented difference. */
export function verdict(query: Query, ours: Answer, spark: Answer): string {
  if (agree(query, ours, spark)) return 'agrees';
  return Object.keys(DOCUMENTED).find((name) => DOCUMENTED[name](query, ours, spark)) ?? 'differs';
}
