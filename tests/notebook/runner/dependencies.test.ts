import { describe, expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook({ executors: 1 });
const { runner, result } = notebook;
const staleness = (cells: { id: string }[]) => cells.map(({ id }) => result(id).stale);

describe('what a cell sees', () => {
  test('the nearest definition above, whichever cell ran last', async () => {
    const [, first, , second] = await notebook.run('const x = 1', 'x', 'const x = 2', 'x');
    await runner.run(first.id);
    expect([result(first.id).text, second.text]).toEqual(['1', '2']);
  });

  test('a variable as the nearest cell above left it, however often a cell is run', async () => {
    const cells = await notebook.run('let n = 1; const bump = () => ++n', 'n', 'n += 10', 'bump()', 'n');
    expect(cells.map(({ text }) => text)).toEqual(['', '1', '11', '12', '12']);
    for (const position of [2, 2, 1, 3, 4]) await runner.run(cells[position].id);
    expect(cells.map(({ id }) => result(id).text)).toEqual(['', '1', '11', '12', '12']);
  });

  test('what a callback assigned after its cell had ended', async () => {
    const cells = await notebook.run(
      'let answer; const later = new Promise((resolve) => setTimeout(resolve, 20)).then(() => (answer = 42))',
      'await later; 0',
      'answer',
    );
    expect(cells[2].text).toBe('42');
  });

  test('a constant as a constant, and assigning to it is blamed on the assignment', async () => {
    const [, assigner] = await notebook.run('const fixed = 1', '\nfixed = 2');
    expect(assigner.error!.details.site).toEqual({ cell: assigner.id, line: 2 });
  });

  test('nothing of a deleted cell', async () => {
    const [definer, reader] = await notebook.run('const gone = 1', 'gone');
    notebook.remove(definer.id);
    expect(result(reader.id).stale).toBe(true);
    await runner.runStale();
    expect(result(reader.id).text).toMatch(/^ReferenceError: gone is not defined/);
  });

  test('nothing from below, and the error says so', async () => {
    const [reader, , , caller] = await notebook.run('late', 'const get = () => late', 'const late = 1', 'get()');
    expect(reader.text).toContain('A cell below defines it');
    expect(caller.text).toContain('A cell below defines it');
  });

  test('what a failed cell defined before it failed, and never an older value for the rest', async () => {
    const cells = await notebook.run('const b = 0', 'const a = 1; null.x; const b = 2', 'a', 'b');
    expect(cells[2].text).toBe('1');
    expect(cells[3].error).toMatchObject({
      message: expect.stringContaining('"b" has no value'),
      details: { site: { cell: cells[3].id, line: 1 } },
    });
  });
});

describe('staleness', () => {
  test('an edit reaches the dependents and no others, and undoing it takes that back', async () => {
    const cells = await notebook.run('const a = 1', 'const b = a + 1', 'const other = 5', 'b * 2');
    notebook.edit(cells[0].id, 'const a = 2');
    expect(staleness(cells)).toEqual([true, true, false, true]);
    notebook.edit(cells[0].id, 'const a = 1');
    expect(staleness(cells)).toEqual([false, false, false, false]);
  });

  test('running the stale cells runs just those', async () => {
    const cells = await notebook.run('const a = 1', 'const other = 5', 'a * 2');
    const untouched = runner.stateOf(cells[1].id);
    notebook.edit(cells[0].id, 'const a = 21');
    await runner.runStale();
    expect(result(cells[2].id).text).toBe('42');
    expect(runner.stateOf(cells[1].id)).toBe(untouched);
    expect(staleness(cells)).toEqual([false, false, false]);
  });

  test('a new definition in between counts before it has run', async () => {
    const cells = await notebook.run('const a = 1', 'a');
    notebook.insert('const a = 2', 1);
    await expect.poll(() => staleness(cells)).toEqual([false, true]);
  });

  test.each([
    ['an assignment', 'let n = 0', 'n = 1', 'n'],
    ['an assignment that a function reads', 'let n = 0; const get = () => n', 'n = 1', 'get()'],
    ['an assignment that a function makes', 'let n = 0; const put = () => (n = 1)', 'put()', 'n'],
    ['an assignment to a property', 'const options = { rank: 1 }', 'options.rank = 2', 'options.rank'],
    ['a push', 'const rows = []', 'rows.push(1)', 'rows.length'],
  ])('%s is a dependency', async (_, ...sources) => {
    const cells = await notebook.run(...sources);
    notebook.remove(cells[1].id);
    expect(staleness([cells[0], cells[2]])).toEqual([false, true]);
  });
});

describe('the order of runs', () => {
  test('a cell first runs what it needs, and nothing else', async () => {
    const ids = notebook.setCells('const a = 0', 'let a = 1', 'const unused = 1', 'a += 1', 'const b = a * 10', 'b');
    await runner.run(ids[5]);
    expect(ids.map((id) => result(id).status)).toEqual(['idle', 'done', 'idle', 'done', 'done', 'done']);
    expect(result(ids[5]).text).toBe('20');
  });

  test('a failure ends the request', async () => {
    const ids = notebook.setCells('1', 'throw new Error("no")', '3');
    const ended = runner.runAll();
    expect(ids.map((id) => result(id).status)).toEqual(['queued', 'queued', 'queued']);
    await ended;
    expect(ids.map((id) => result(id).status)).toEqual(['done', 'failed', 'idle']);
    expect(runner.busy).toBe(false);
  });

  test("a run's jobs carry its number", async () => {
    const [cell] = await notebook.run('await spark.createDataFrame([{ a: 1 }]).count()');
    await runner.manager.flushEvents();
    expect(runner.manager.log.jobs.at(-1)!.origin).toEqual({ cell: cell.id, run: cell.run });
    expect(cell.duration).toBeGreaterThan(0);
  });

  test('a cell that is deleted while it runs is stopped', async () => {
    const [id] = notebook.setCells('console.log("in"); await new Promise(() => {})');
    const ended = runner.run(id);
    await expect.poll(() => result(id).text).toBe('in');
    notebook.remove(id);
    await ended;
    expect((await notebook.append('1 + 1')).text).toBe('2');
  });
});
