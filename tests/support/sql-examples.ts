import type { Api } from '../../src/api/index.ts';
import { isOrdered } from './spark-answers.ts';

/** A query from Spark's catalogue of functions, with Spark's answer cast to text. */
export interface Example {
  query: string;
  group: string;
  width: number;
  rows: (string | null)[][];
}

export interface Outcome extends Example {
  /** An error that does not name what is unsupported counts as a different answer. */
  verdict: 'agrees' | 'refused' | 'differs';
  answer: string;
}

async function outcomeOf({ spark }: Api, example: Example): Promise<Outcome> {
  const asText = (rows: unknown[][]) => {
    const lines = rows.map((row) => JSON.stringify(row));
    return (isOrdered(example.query) ? lines : lines.toSorted()).join(' ');
  };
  try {
    const names = Array.from({ length: example.width }, (_, i) => `c${i}`);
    const casts = names.map((name) => `CAST(${name} AS STRING) AS ${name}`);
    const rows = await spark.sql(example.query).toDF(names).selectExpr(casts).collect();
    const answer = asText(rows.map((row) => Object.values(row)));
    return { ...example, answer, verdict: answer === asText(example.rows) ? 'agrees' : 'differs' };
  } catch (error) {
    const { name, message } = error as Error;
    const isRefusal = name === 'KindlingError' && /\b(is|are) not supported/.test(message);
    return { ...example, answer: `${name}: ${message}`, verdict: isRefusal ? 'refused' : 'differs' };
  }
}

export async function runExamples(api: Api, examples: Example[]): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const example of examples) outcomes.push(await outcomeOf(api, example));
  return outcomes;
}
