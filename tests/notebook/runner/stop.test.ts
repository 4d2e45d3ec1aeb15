import { describe, expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

type Notebook = ReturnType<typeof useNotebook>;

/** Runs `source` between two other cells, and presses Stop once it is under way. */
async function stopDuring(notebook: Notebook, source: string, isUnderWay = () => true) {
  const { runner, result } = notebook;
  runner.dismissMessage();
  const [definer, stopped, after] = notebook.setCells('const kept = 7', `console.log('in'); ${source}`, 'kept');
  const ended = runner.runAll();
  await expect.poll(() => result(stopped).text === 'in' && isUnderWay(), { interval: 5, timeout: 30_000 }).toBe(true);
  const definerRun = result(definer).run;
  await runner.stop();
  await ended;
  const states = [result(stopped).status, result(after).status];
  await runner.run(after);
  return { stopped, states, kept: result(after).text, wasRedefined: result(definer).run !== definerRun };
}

const CLEAN_STOP = { states: ['stopped', 'idle'], kept: '7', wasRedefined: false };

describe.each(['client', 'cluster', 'local'] as const)('in %s mode', (mode) => {
  const notebook = useNotebook({ mode, executors: 1 });
  const { log } = notebook.runner.manager;

  test('Stop ends an endless loop in a cell, and keeps the variables', async () => {
    expect(await stopDuring(notebook, 'while (true) try { for (;;); } catch {}')).toMatchObject(CLEAN_STOP);
  });

  test('Stop ends an endless loop in a task, and the next job runs', async () => {
    const isInTask = () => log.jobs.at(-1)?.stages.at(-1)?.tasks.at(-1)?.status === 'running';
    const source = 'await sc.parallelize([1]).map(() => { while (true); }).count()';
    expect(await stopDuring(notebook, source, isInTask)).toMatchObject(CLEAN_STOP);
    expect((await notebook.append('await sc.parallelize([1, 2]).count()')).text).toBe('2');
  });
});

describe('a stopped cell', () => {
  const notebook = useNotebook({ executors: 1 });

  test('is abandoned if it is waiting, and never goes on', async () => {
    // The promise is given a built-in, since the stop could arrive first, and a cell's own function would then not run.
    const source =
      'let go = [], steps = 0; setInterval(() => steps++); await new Promise(go.push.bind(go)); steps = -1';
    expect(await stopDuring(notebook, source)).toMatchObject(CLEAN_STOP);
    const after = await notebook.append(
      'const before = steps; go[0](); await new Promise((r) => setTimeout(r, 20)); steps - before',
    );
    expect(after.text).toBe('0');
  });

  test('keeps the variables, in a recursion between a method and a function', async () => {
    const source = 'const o = { f(k) { return k && g(k - 1) + g(k - 1) } }, g = (k) => o.f(k); g(99)';
    expect(await stopDuring(notebook, source)).toMatchObject(CLEAN_STOP);
  });

  test('keeps what it had defined, and its functions work', async () => {
    await stopDuring(notebook, 'const sum = (n) => { let s = 0; while (n) s += n--; return s }; while (true);');
    expect((await notebook.append('sum(4)')).text).toBe('10');
  });
});

describe('a kernel that is lost', () => {
  const notebook = useNotebook({ mode: 'local', executors: 1 });
  const { runner } = notebook;

  test('because it does not answer Stop is restarted, with word of what was lost', async () => {
    const outcome = await stopDuring(notebook, '/(a+)+$/.test("a".repeat(60) + "b")');
    expect(outcome).toMatchObject({ ...CLEAN_STOP, wasRedefined: true });
    expect(runner.message).toMatch(/did not answer Stop. That lost the variable kept\./);
  });

  test('because it died is replaced, and jobs run again', async () => {
    const [definer, killer, after] = await notebook.run(
      'const a = 1',
      'process.exit(1)',
      'await sc.parallelize([1]).count()',
    );
    expect([definer.stale, killer.status, after.text]).toEqual([true, 'failed', '1']);
    expect(killer.text).toContain('The kernel was restarted');
  });

  test('because the user restarted it leaves every cell stale', async () => {
    const [cell] = await notebook.run('Math.mark = 1');
    await runner.restart();
    expect(notebook.result(cell.id).stale).toBe(true);
    expect((await notebook.run('typeof Math.mark'))[0].text).toBe('undefined');
  });
});

describe('without shared memory', () => {
  const notebook = useNotebook({ oneThread: true });

  test('Stop ends a series of jobs, and keeps the variables', async () => {
    expect(await stopDuring(notebook, 'while (true) await sc.parallelize([1]).count()')).toMatchObject(CLEAN_STOP);
  });

  test('Stop ends an endless loop by a restart', async () => {
    expect(await stopDuring(notebook, 'while (true);')).toMatchObject({ ...CLEAN_STOP, wasRedefined: true });
    expect((await notebook.append('await sc.parallelize([1, 2]).count()')).text).toBe('2');
  });
});
