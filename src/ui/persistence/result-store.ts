import * as v from 'valibot';
import { checkedOutput } from '../../notebook/runner/validation.ts';
import { withinNotebookLimit, type KeptOutputs } from './kept-outputs.ts';
import { database, keysOf } from './notebook-store.ts';

/** The welcome notebook is not stored until it is edited, but its results are, under this id. */
export const WELCOME_ID = 'welcome';

/** What one run of a cell showed. */
export interface CellResult extends KeptOutputs {
  /** Changes whenever the cell shows something new. */
  key: string;
  ranAt: number;
  /** The fingerprint of the text that ran. */
  text: string;
  /** False if the run was stopped, or had yet to end. */
  isComplete: boolean;
  /** It was not made here, but came in the notebook's Jupyter file. Such a result is never stored. */
  isFromFile?: boolean;
}

/** Cells have no lasting ids, so results are kept by their position in the text that the notebook then had. */
export interface NotebookResults {
  markdown: string;
  cells: (CellResult & { position: number })[];
}

const count = v.pipe(v.number(), v.integer(), v.minValue(0));

const indexShape = v.object({
  markdown: v.string(),
  cells: v.array(
    v.object({
      position: count,
      key: v.string(),
      ranAt: v.pipe(count, v.maxValue(8.64e15)),
      text: v.string(),
      isComplete: v.boolean(),
      bytes: count,
    }),
  ),
});

/** Replaces a notebook's results, unless it has been erased. Outputs that are stored already are not written again. */
export async function saveResults(notebook: string, { markdown, cells }: NotebookResults): Promise<void> {
  const transaction = (await database()).transaction(['notebooks', 'results', 'outputs'], 'readwrite');
  const store = transaction.objectStore('outputs');

  async function write(): Promise<void> {
    if (notebook !== WELCOME_ID && !(await transaction.objectStore('notebooks').count(notebook))) return;
    const unused = new Set((await store.getAllKeys(keysOf(notebook))).map(([, key]) => key));
    const index: v.InferOutput<typeof indexShape> = { markdown, cells: [] };
    for (const { outputs, ...entry } of withinNotebookLimit(cells)) {
      // The size tells a run's outputs from the same with a layout, and from the notice that stands in for them.
      const key = `${entry.key} ${entry.bytes}`;
      if (!unused.delete(key)) await store.put(outputs, [notebook, key]);
      index.cells.push(entry);
    }
    for (const key of unused) await store.delete([notebook, key]);
    await transaction.objectStore('results').put(index, notebook);
  }
  await Promise.all([write(), transaction.done]);
}

/** Cells made these, so they are checked as anything from a kernel is. What is damaged is left out. */
export async function readResults(notebook: string): Promise<NotebookResults | undefined> {
  const transaction = (await database()).transaction(['results', 'outputs']);
  const index = await transaction.objectStore('results').get(notebook);
  if (!v.is(indexShape, index)) return undefined;
  const stored = await Promise.all(
    index.cells.map(({ key, bytes }) => transaction.objectStore('outputs').get([notebook, `${key} ${bytes}`])),
  );
  const cells = index.cells.flatMap((entry, i) => {
    const outputs = stored[i];
    return Array.isArray(outputs) ? { ...entry, outputs: outputs.map((output) => checkedOutput(output)) } : [];
  });
  return { markdown: index.markdown, cells };
}
