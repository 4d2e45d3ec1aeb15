import { readFileSync } from 'node:fs';
import { expect, test } from './support/app.ts';

const notebookOf = (...cells: string[]) => cells.map((source) => '```python\n' + source + '\n```\n').join('\n');

const SHARING = `import os, shutil
df = spark.read.csv("/content/added.csv", header=True, inferSchema=True)
shutil.rmtree("out", ignore_errors=True)
df.write.csv("out")
with open("runs.txt", "a") as file:
    file.write("run\\n")
print(sorted(os.listdir("out")), open("added.csv").read().split(), spark.read.text("runs.txt").count(), "runs")
print(open("samples/movielens/movies.csv").readline()[:7])`;

const HARMING = `import os
refused = 0
for harm in (lambda: open("added.csv", "w"), lambda: os.remove("added.csv"), lambda: os.replace("runs.txt", "added.csv")):
    try:
        harm()
    except PermissionError:
        refused += 1
print(refused, "refused", os.path.getsize("added.csv"))`;

const TIDYING = `import os, shutil
open("own.txt", "w").close()
shutil.rmtree("/content", ignore_errors=True)
assert not os.path.exists("own.txt")
kept = os.path.exists("out/part-00000-c000.csv"), os.path.exists("runs.txt")
with open("runs.txt", "w") as file:
    file.write("mine")
print(*kept, open("runs.txt").read())`;

test('Python shares its files with Spark, keeps them, and cannot change those that were added', async ({ app }) => {
  const opening = readFileSync(new URL('../reference/python/files/opening.py', import.meta.url), 'utf8');
  await app.openMarkdown(notebookOf(SHARING, HARMING, opening));
  await app.addFile('added.csv', 'a\n1\n');
  await app.runAll();
  await expect(app.output(1)).toContainText("['_SUCCESS', 'part-00000-c000.csv'] ['a', '1'] 1 runs");
  await expect(app.output(1)).toContainText('movieId');
  await expect(app.output(2)).toContainText('3 refused 4');
  await expect(app.output(2)).toContainText('is a file that you added');
  await expect(app.output(3)).toContainText('as CPython');

  await app.page.reload();
  await app.runCell(1);
  await expect(app.output(1)).toContainText('2 runs', { timeout: 60_000 });

  await app.openMarkdown(notebookOf(TIDYING));
  await app.runAll();
  await expect(app.output(1)).toContainText('True True mine', { timeout: 60_000 });
  await expect(app.output(1)).toContainText('was written by another notebook');
});
