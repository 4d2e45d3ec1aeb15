import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import type { Output } from '../../src/api/outputs/output.ts';
import type { ClusterOptions } from '../../src/engine/core/cluster/settings.ts';
import { fileLog } from '../../src/io/documents/file-log.ts';
import { nodeFiles } from '../../src/engine/core/host/node-files.ts';
import { nodeHost } from '../../src/workers/node/host.ts';
import { storageIn } from '../../src/io/tables/nodes/disk-storage.ts';
import type { ServiceHost } from '../../src/io/services.ts';
import { newCellId, type Cell } from '../../src/notebook/cell.ts';
import { parseNotebook } from '../../src/notebook/format/parse.ts';
import { NotebookRunner } from '../../src/notebook/runner/notebook-runner.ts';
import { SAMPLES_FOLDER, WORKERS_FOLDER } from './spark.ts';

/** TypeScript, or a cell in another language. */
type CellText = string | { sql: string; name?: string } | { python: string };

function toCell(text: CellText, id = newCellId()): Cell {
  if (typeof text === 'string') return { id, kind: 'code', source: text };
  return 'python' in text
    ? { id, kind: 'python', source: text.python }
    : { id, kind: 'sql', source: text.sql, name: text.name };
}

/** The cells of a Markdown notebook that can be run. */
export function cellsIn(markdown: string): CellText[] {
  return parseNotebook(markdown)
    .filter(({ kind }) => kind !== 'markdown')
    .map(({ kind, source, name }) =>
      kind === 'sql' ? { sql: source, name } : kind === 'python' ? { python: source } : source,
    );
}

function textOf(output: Output) {
  if (output.kind === 'error') return `${output.error.name}: ${output.error.message}`;
  return 'text' in output ? output.text : `[${output.kind}]`;
}

type NotebookOptions = ClusterOptions & { stopTimeoutMs?: number; oneThread?: boolean; host?: Partial<ServiceHost> };

/** A notebook on a real kernel and real executors, with a scratch folder for files. Call `stop` when done. */
export function startNotebook({ oneThread = false, host: overrides, stopTimeoutMs, ...options }: NotebookOptions = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
  const host = {
    ...nodeHost(WORKERS_FOLDER, nodeFiles(folder, SAMPLES_FOLDER), storageIn(folder), {
      log: fileLog(join(folder, 'db')),
    }),
    sharesMemory: !oneThread,
    ...overrides,
  };
  const runner = new NotebookRunner(host, { cluster: { executors: 2, ...options }, stopTimeoutMs });
  let cells: Cell[] = [];
  const change = (changed: Cell[]) => runner.setCells((cells = changed));

  /** A cell's state, with its first error, and all its outputs as `text`. */
  function result(id: string) {
    const state = runner.stateOf(id);
    const error = state.outputs.find((output) => output.kind === 'error')?.error;
    return { ...state, id, error, text: state.outputs.map(textOf).join('\n') };
  }

  /** Replaces the notebook's cells without running them, and gives their ids. */
  function setCells(...texts: CellText[]) {
    change(texts.map((text) => toCell(text)));
    return cells.map(({ id }) => id);
  }

  function insert(text: CellText, position = cells.length) {
    const cell = toCell(text);
    change(cells.toSpliced(position, 0, cell));
    return cell.id;
  }

  return {
    runner,
    host,
    folder,
    result,
    setCells,
    insert,
    edit: (id: string, text: CellText) => change(cells.map((cell) => (cell.id === id ? toCell(text, id) : cell))),
    move(id: string, position: number) {
      const moved = cells.find((cell) => cell.id === id)!;
      change(cells.filter((cell) => cell !== moved).toSpliced(position, 0, moved));
    },
    cells: () => cells,
    remove: (id: string) => change(cells.filter((cell) => cell.id !== id)),
    /** Runs these cells as a new notebook, going on after failures, and gives each one's result. */
    async run(...texts: CellText[]) {
      const ids = setCells(...texts);
      await runner.runAll({ keepGoing: true });
      return ids.map(result);
    },
    /** Adds a cell at the end, and runs it. */
    async append(text: CellText) {
      const id = insert(text);
      await runner.run(id);
      return result(id);
    },
    addFile(name: string, content: string | Uint8Array) {
      writeFileSync(join(folder, name), content);
      runner.fileChanged(name);
      return name;
    },
    async stop() {
      await runner.shutDown();
      rmSync(folder, { recursive: true });
    },
  };
}

/** One kernel and cluster for all the tests of a file or a `describe`. */
export function useNotebook(options?: Parameters<typeof startNotebook>[0]) {
  const started = startNotebook(options);
  afterAll(() => started.stop());
  return started;
}
