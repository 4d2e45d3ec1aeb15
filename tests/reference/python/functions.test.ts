import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

// `functions/answers.py` recorded what real PySpark answers, and here it puts the same questions to Kindling.
const read = (name: string) => readFileSync(new URL(`functions/${name}`, import.meta.url), 'utf8');
const recorded = read('answers.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const notebook = useNotebook();
let answers;

beforeAll(async () => {
  notebook.addFile('questions.json', JSON.stringify(recorded.map(([question]) => question)));
  const [, { error }] = await notebook.run(
    { python: read('answers.py') },
    {
      python: `with open('questions.json') as asked, open('answers.json', 'w') as out:\n    json.dump(list(answer(spark, json.load(asked))), out)`,
    },
  );
  if (error) throw new Error(error.message);
  const given = JSON.parse(readFileSync(`${notebook.folder}/answers.json`, 'utf8'));
  answers = recorded.map(([question, theirs], i) => ({ question, theirs, ours: given[i] }));
}, 120_000);

test('import * gives the names that it does in PySpark', () => {
  const [{ ours, theirs }] = answers;
  expect(new Set(ours)).toEqual(new Set(theirs));
});

test("each function has PySpark's parameters, and reads text as a name or as a constant as PySpark does", () => {
  const signatures = answers.slice(1).filter(({ theirs }) => Array.isArray(theirs));
  expect(signatures.length).toBeGreaterThan(350);
  for (const { question, ours, theirs } of signatures) {
    // Where Python passes on what the JVM then refuses, Kindling may refuse it later.
    const expected = theirs.map(([parameter, reading]) => [
      parameter,
      expect.stringMatching(`^${reading.replace('neither', '\\w+')}`),
    ]);
    expect.soft(ours, question).toEqual(expected);
  }
});

test("expressions give PySpark's names, types, values and classes of errors", () => {
  const expressions = answers.filter(({ theirs }) => !Array.isArray(theirs));
  expect(expressions.length).toBeGreaterThan(650);
  for (const { question, ours, theirs } of expressions) expect.soft(ours, question).toEqual(theirs);
});
