import { expect, test } from './support/app.ts';

const notebookOf = (...cells: string[]) => cells.map((source) => '```python\n' + source + '\n```\n').join('\n');

test('Python cells print as they run, stop, show tracebacks, and outlive a crash', async ({ app }) => {
  await app.openMarkdown(
    notebookOf(
      'def invert(n):\n    return 1 / n',
      'sc.parallelize([0]).map(invert).collect()',
      'import time\nprint("waiting", end="")\ntime.sleep(1000)',
      'deep = []\nfor _ in range(500_000): deep = [deep]\nrepr(deep)',
      'spark.range(3).selectExpr(f"id + {invert(1)} AS shifted")',
    ),
  );
  await app.runCell(2);
  const traceback = app.output(2).getByRole('group', { name: 'Traceback' });
  await expect(traceback).toHaveText(/^cell 2, line 1\s+sc\.parallelize.*cell 1, line 2, in invert\s+return 1 \/ n$/);
  await traceback.getByRole('button', { name: 'cell 1, line 2' }).click();
  await app.editorFocused();

  await app.runCell(3);
  await expect(app.output(3)).toContainText('waiting');
  await app.button('Stop').click();
  await app.idle();

  await app.runCell(4);
  await expect(app.output(4)).toContainText('nested too deeply');
  await app.runCell(5);
  await expect(app.output(5).getByRole('columnheader', { name: /shifted/ })).toBeVisible();
});
