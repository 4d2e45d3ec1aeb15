// A first look at each part of Python. The depth is in tests/reference/python.
import { expect, test } from 'vitest';
import { useNotebook } from '../support/notebook.ts';

const notebook = useNotebook();
const python = (...lines: string[]) => ({ python: lines.join('\n') });

test('Spark reads what Python wrote, and lambdas, UDFs and SQL work on it', async () => {
  const results = await notebook.run(
    python('with open("pets.csv", "w") as file:', '    file.write("kind,legs\\ncat,4\\nhen,2\\ncat,3\\n")'),
    python('pets = spark.read.csv("pets.csv", header=True, inferSchema=True)', 'pets.dtypes'),
    python('sorted(pets.rdd.map(lambda pet: (pet.kind, pet.legs)).reduceByKey(lambda a, b: a + b).collect())'),
    python('spark.udf.register("shout", lambda text: text.upper())', 'pets.createOrReplaceTempView("pets")'),
    { sql: 'SELECT shout(kind) AS kind FROM pets WHERE legs = 2', name: 'birds' },
    python('birds.collect()'),
  );
  expect([1, 2, 5].map((cell) => results[cell].text)).toEqual([
    "[('kind', 'string'), ('legs', 'int')]",
    "[('cat', 7), ('hen', 2)]",
    "[Row(kind='HEN')]",
  ]);
});

test('an error points at its line, whether it is found at the call or in a task', async () => {
  const [missing, inTask] = await notebook.run(
    python('numbers = spark.range(3)', 'numbers.select("idd")', 'print("not reached")'),
    python('def invert(n):', '    return 1 / n', 'sc.parallelize([1, 0]).map(invert).collect()'),
  );
  expect(missing.error).toMatchObject({ name: 'AnalysisException', details: { site: { line: 2 } } });
  expect(inTask.text).toContain('ZeroDivisionError');
  expect(inTask.error?.details.traceback?.map(({ line }) => line)).toEqual([3, 2]);
});
