import { expect, test, vi } from 'vitest';
import { render } from '../../../src/notebook/output-text.ts';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();
const { runner, result } = notebook;

const controlsOf = (id: string) => result(id).outputs.filter((output) => output.kind === 'input');
const choose = (id: string, value, position = 0) => runner.choose(id, controlsOf(id)[position].key, value);
const until = (isSo: () => boolean) => vi.waitUntil(isSo, { timeout: 30_000, interval: 5 });

const SLIDER = "const n = input.slider({ label: 'N', min: 1, max: 9, value: 2 })";

test('each control gives its starting value, which the command line prints, and then the chosen one', async () => {
  const [cell, reader] = await notebook.run(
    `const values = [
      input.slider({ label: 'Share', min: 0, max: 1, value: 0.25 }),
      input.select({ label: 'Id', options: [7, 2n ** 60n] }),
      input.text({ label: 'Name', value: 'Ann' }),
      input.toggle({ label: 'Twin' }),
      input.toggle({ label: 'Twin' }),
      ...input.ratings({ items: [{ item: 1, label: 'Up' }, { item: '__proto__' }], value: [{ item: 1, rating: 2 }] }),
    ]`,
    "console.log(values.map((value) => value.rating ? `${typeof value.item} ${value.rating}` : value).join(' '))",
  );
  expect(controlsOf(cell.id).map(render)).toEqual([
    'Share: 0.25',
    'Id: 7',
    'Name: "Ann"',
    'Twin: false',
    'Twin: false',
    'Ratings: Up ★★',
  ]);
  expect(controlsOf(cell.id)[0].control).toMatchObject({ step: 0.01 });
  expect(reader.text).toBe('0.25 7 Ann false false number 2');

  const stars = Object.entries({ ['__proto__']: 5, gone: 1 });
  const choices = [0.5, String(2n ** 60n), '', false, true, [...stars, ['1', 4]]];
  await Promise.all(choices.map((value, i) => choose(cell.id, value, i)));
  expect(result(reader.id).text).toBe(`0.5 ${2n ** 60n}  false true string 5 number 4`);
});

test('a change reruns the cells that depend on it and have run, and no others', async () => {
  const [control, direct, unrelated, indirect, , shadowed] = await notebook.run(
    SLIDER,
    "spark.range(n).createOrReplaceTempView('numbers')",
    '1 + 1',
    { sql: 'SELECT count(*) AS size FROM numbers' },
    'const n = 0',
    'n',
  );
  const neverRun = notebook.insert('n', 1);
  await choose(control.id, 5);
  expect(result(indirect.id).outputs).toMatchObject([{ rows: [[5]] }]);
  const reran = [control, direct, unrelated, indirect, shadowed].map(({ id, run }) => result(id).run !== run);
  expect(reran).toEqual([true, true, false, true, false]);
  expect(result(neverRun).status).toBe('idle');
});

test('a choice survives reruns and a restart, within a new range, until the starting value is edited', async () => {
  const [control, reader] = await notebook.run(SLIDER, 'n');
  await choose(control.id, 8);
  await runner.restart();
  const after = async (source: string) => {
    notebook.edit(control.id, source);
    await runner.run(reader.id);
    return result(reader.id).text;
  };
  expect(await after(`input.toggle(); ${SLIDER}`)).toBe('8');
  expect(await after(SLIDER.replace('max: 9', 'max: 6'))).toBe('6');
  expect(await after(SLIDER.replace('value: 2', 'value: 3'))).toBe('3');
});

test.each([
  ['a loop', 'while (true) {}'],
  ['a wait', 'await new Promise(() => {})'],
  ['a job', 'await sc.parallelize([1]).map(() => { while (true) {} }).count()'],
])('a newer value cancels %s, and Run all goes on', async (_, endless) => {
  const [control, slow, last] = notebook.setCells(SLIDER, `console.log(n); if (n < 9) ${endless}`, "'end'");
  const all = runner.runAll();
  await until(() => result(slow).text === '2');
  void choose(control, 3);
  await until(() => result(slow).text === '3');
  await Promise.all([4, 5, 9].map((value) => choose(control, value)));
  await all;
  expect([slow, last].map(result)).toMatchObject([
    { status: 'done', stale: false, text: '9' },
    { status: 'done', text: 'end' },
  ]);
  expect(runner.message).toBeUndefined();
});

test('the control and the old results stay in view until new ones replace them', async () => {
  const [control, reader] = await notebook.run(
    `${SLIDER}; if (n < 5) display('small')`,
    'await new Promise((resolve) => setTimeout(resolve, 30)); n',
  );
  const seen = new Set<string>();
  const unsubscribe = runner.subscribe(() => seen.add(`${controlsOf(control.id).length} ${result(reader.id).text}`));
  await choose(control.id, 7);
  unsubscribe();
  expect([...seen]).toEqual(['1 2', '1 7']);
  expect(result(control.id).text).toBe('[input]');
});

test("cancelling spares another cell's stream", async () => {
  const [, control, slow] = await notebook.run(
    "const events = spark.readStream.push(); events.map((n) => [n, 1]).saveTo('seen').start()",
    SLIDER,
    'console.log(n); await sc.parallelize([n]).map((k) => { while (k === 3) {} }).count()',
  );
  const { log } = runner.manager;
  void choose(control.id, 3);
  await until(() => log.jobs.some(({ origin }) => origin.run === result(slow.id).run && origin.run !== slow.run));
  await choose(control.id, 4);
  expect(result(slow.id).text).toBe('4\n1');
  await notebook.append('await events.push(1)');
  await until(() => log.streams[0].rows === 1);
  expect(log.streams[0].status).toBe('running');
});

test('mistakes are named', async () => {
  const cells = await notebook.run(
    "input.slider({ lable: 'N' })",
    'input.slider({ min: 1, max: 9, value: 10 })',
    "input.select({ label: 'Empty' })",
    "input.select({ options: ['a'], value: 'b' })",
    "input.ratings({ items: ['Up'] })",
  );
  expect(cells.map(({ error }) => error?.message)).toEqual([
    expect.stringMatching(/no option "lable".*"label"/),
    expect.stringContaining('from 1 to 9, but it is 10'),
    expect.stringContaining('needs from 1 to 10,000 options'),
    expect.stringContaining('"b", which is not among its options'),
    expect.stringContaining('each is { item, label }'),
  ]);
});
