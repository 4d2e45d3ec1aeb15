import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import type { JupyterCell, JupyterFile, JupyterOutput } from './file.ts';

// Colab, Kaggle and Databricks all write files that nbformat's schema refuses, for keys that are missing or misplaced.

const FIRST_MINOR_WITH_IDS = 5;
const CELL_ID = /^[\w-]{1,64}$/;

/** The keys that each type has, with what stands in for a missing one. `undefined` marks an optional key. */
const CELL_KEYS = new Map<unknown, object>([
  ['code', { cell_type: 'code', execution_count: null, id: undefined, metadata: {}, outputs: [], source: [] }],
  ['markdown', { attachments: undefined, cell_type: 'markdown', id: undefined, metadata: {}, source: [] }],
  ['raw', { attachments: undefined, cell_type: 'raw', id: undefined, metadata: {}, source: [] }],
]);
const OUTPUT_KEYS = new Map<unknown, object>([
  ['stream', { name: 'stdout', output_type: 'stream', text: [] }],
  ['display_data', { data: {}, metadata: {}, output_type: 'display_data' }],
  ['execute_result', { data: {}, execution_count: null, metadata: {}, output_type: 'execute_result' }],
  ['error', { ename: '', evalue: '', output_type: 'error', traceback: [] }],
]);

/** An object that has the right keys keeps their order, so that the file changes little. */
function withKeys<T extends Record<string, unknown>>(value: T, defaults: object | undefined): T {
  if (!defaults) return value;
  const isComplete = Object.entries(defaults).every(([key, standIn]) => standIn === undefined || key in value);
  const keys = isComplete ? Object.keys(value).filter((key) => Object.hasOwn(defaults, key)) : Object.keys(defaults);
  return Object.fromEntries(keys.map((key) => [key, value[key] ?? (defaults as T)[key]])) as T;
}

function repairedOutputs(outputs: JupyterOutput[]): JupyterOutput[] {
  return outputs.map((output) => withKeys(output, OUTPUT_KEYS.get(output.output_type)));
}

/** A new id comes from the cell's text, so that saving twice gives the same file. */
function withIds(cells: JupyterCell[]): JupyterCell[] {
  const taken = new Set(cells.map(({ id }) => id));
  const used = new Set<unknown>();
  return cells.map((cell) => {
    let { id } = cell;
    if (typeof id !== 'string' || !CELL_ID.test(id) || used.has(id)) {
      for (let salt = used.size; taken.has(id); salt++) id = fingerprint([cell.source, salt]).slice(0, 8);
      taken.add(id);
    }
    used.add(id);
    return { ...cell, id };
  });
}

function repairedMetadata(metadata: Record<string, unknown>): Record<string, unknown> {
  const { kernelspec, language_info: language } = metadata as Record<string, Record<string, unknown> | undefined>;
  const name = kernelspec?.name ?? 'python3';
  return {
    ...metadata,
    kernelspec: kernelspec ? { ...kernelspec, name, display_name: kernelspec.display_name ?? name } : undefined,
    language_info: language ? { ...language, name: language.name ?? 'python' } : undefined,
  };
}

export function repaired(file: JupyterFile): JupyterFile {
  const { nbformat_minor: minor = 0 } = file;
  const hasIds = minor >= FIRST_MINOR_WITH_IDS || file.cells.some(({ id }) => id != null);
  const cells = (hasIds ? withIds(file.cells) : file.cells).map((cell) =>
    withKeys(
      { ...cell, ...(cell.outputs && { outputs: repairedOutputs(cell.outputs) }) },
      CELL_KEYS.get(cell.cell_type),
    ),
  );
  return {
    ...file,
    cells,
    metadata: repairedMetadata(file.metadata ?? {}),
    nbformat_minor: hasIds ? Math.max(minor, FIRST_MINOR_WITH_IDS) : minor,
  };
}
