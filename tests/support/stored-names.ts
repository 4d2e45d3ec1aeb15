import { vi } from 'vitest';
import type { startNotebook } from './notebook.ts';

/** The manual tells users to leave these names to the examples and lessons. */
const RESERVED_NAME = /^kindling_(example|lesson)_/;
const TABLE_CHANGES = ['begin', 'drop', 'configure'];

/**
 * Gives a function that lists what the notebook has tried to change outside the reserved names. It watches requests,
 * since dropping something that a user might have leaves no trace where there is no such thing.
 */
export async function watchUserData(notebook: ReturnType<typeof startNotebook>) {
  const { runner, host } = notebook;
  // A call that acts on every table then names this one.
  await notebook.run("await spark.range(1).write.saveAsTable('mine')");
  const tables = vi.spyOn(runner.manager.services.storage, 'answerDriver');
  const files = vi.spyOn(host.files, 'write');
  // Every use of a collection starts by reading its log.
  const collections = vi.spyOn(host.documents.log, 'read');
  return () =>
    [
      ...tables.mock.calls.flatMap(([{ method, args }]) => (TABLE_CHANGES.includes(method) ? [args[0]] : [])),
      ...files.mock.calls.map(([name]) => name),
      ...collections.mock.calls.map(([name]) => name).filter((name) => name !== 'kindling.samples'),
    ].filter((name) => typeof name !== 'string' || !RESERVED_NAME.test(name));
}
