import { expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();
const { runner, result } = notebook;

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 4) }, (_, i) => i + 1);
const STEPS = 30;

/** X and Y stand for lists, M for a number, and K for a digit. */
const STATEMENTS = [
  'X = [K]',
  'X = Y',
  'X = Y + [K]',
  'X = [Y]',
  'X.append(K)',
  'X += [n]',
  'M = K',
  'M += 1',
  'M = len(X)',
  'if M > 2: X = []',
  'del M',
  'def f(): return M, X',
  'def f():\n  global M\n  M += 1',
  'def f(): X.append(M)',
  'print(f())',
  'print(X)',
  'print(M, X)',
];

/** Runs each list of cells from the top in a namespace of its own, with nothing of the kernel's in between. */
const FROM_THE_TOP = `
import contextlib, io, json
def from_the_top(cells):
    names = {}
    for source in cells:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try: exec(source, names)
            except Exception as error: print(type(error).__name__)
        yield printed.getvalue().strip()
`;

const shownBy = (id: string) =>
  result(id)
    .outputs.flatMap((output) =>
      output.kind === 'error' ? output.error.name : output.kind === 'log' ? output.text : [],
    )
    .join('\n');

test.each(SEEDS)('a cell that is not stale shows what a run from the top would (seed %i)', async (seed) => {
  let state = seed * 7919;
  const below = (bound: number) => (state = (state * 48271) % 2147483647) % bound;
  const pick = <T>(items: ArrayLike<T>) => items[below(items.length)];
  const statement = () => pick(STATEMENTS).replace(/[XYMK]/g, (hole) => pick({ M: 'mn', K: '1234' }[hole] ?? 'abc'));
  const cell = () => ({ python: Array.from({ length: 1 + below(2) }, statement).join('\n') });
  const first = { python: 'a, b, c, m, n = [], [], [], 0, 0\ndef f(): pass' };
  await notebook.run(first, ...Array.from({ length: 6 }, cell));

  const claims: { sources: string[]; shown: (string | null)[] }[] = [];
  for (let step = 0; step < STEPS; step++) {
    const { id } = pick(notebook.cells().slice(1));
    const action = below(10);
    if (action < 2) notebook.edit(id, cell());
    if (action === 2) notebook.move(id, 1 + below(notebook.cells().length - 1));
    if (action === 3) notebook.remove(id);
    if (action === 3) await runner.run(notebook.insert(cell(), 1 + below(notebook.cells().length)));
    else if (action < 8) await runner.run(id);
    else if (action === 8) await runner.runStale({ keepGoing: true });
    else await runner.runAll({ keepGoing: true });
    const cells = notebook.cells();
    const isCurrent = (other: string) => result(other).run !== undefined && !result(other).stale;
    const staleAfterRunAll = cells.filter((each) => action === 9 && !isCurrent(each.id));
    expect(staleAfterRunAll).toEqual([]);
    claims.push({
      sources: cells.map(({ source }) => source),
      shown: cells.map((each) => (isCurrent(each.id) ? shownBy(each.id) : null)),
    });
  }

  const notebooks = JSON.stringify(claims.map(({ sources }) => sources));
  const [{ text }] = await notebook.run({
    python: `${FROM_THE_TOP}print(json.dumps([list(from_the_top(cells)) for cells in ${notebooks}]))`,
  });
  for (const [step, expected] of (JSON.parse(text) as string[][]).entries()) {
    const { sources, shown } = claims[step];
    expect(shown, `step ${step}: ${JSON.stringify(sources)}`).toEqual(
      expected.map((each, i) => (shown[i] === null ? null : each)),
    );
  }
});
