import type { Rule } from '../../engine/core/common/options.ts';
import type { Resolved } from '../../engine/core/driver/dataset.ts';
import type { Heap } from '../../engine/core/memory/heap.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { FileParts } from '../../io/files/write/encode.ts';
import type { Session } from '../session/session.ts';

export type SaveMode = 'error' | 'errorifexists' | 'overwrite';

export interface WriteOptions {
  /** If the file exists, `'overwrite'` replaces it and `'error'` fails. The default is to fail, except that in the browser a notebook may replace its own output. */
  mode?: SaveMode;
}

export const MODE_RULE: Rule = {
  expected: '"error" or "overwrite"',
  accepts: (value) => typeof value === 'string' && /^(error|errorifexists|overwrite)$/i.test(value),
};

/** The separator that a file's name suggests. */
export function separatorFor(name: string, otherwise: string): string {
  return /\.csv(\.gz)?$/i.test(name) ? ',' : /\.(tsv|tab)(\.gz)?$/i.test(name) ? '\t' : otherwise;
}

export function toBlob(parts: Resolved<FileParts>, heap: Heap): Blob {
  // A Blob cannot be made from a view of shared memory. Copying one chunk at a time keeps each copy short-lived.
  return new Blob(
    parts.flatMap((part): BlobPart[] =>
      typeof part === 'string' ? [part] : part.map((chunk) => new Blob([heap.view(chunk).slice()])),
    ),
  );
}

/** A file's content, compressed if its name ends in `.gz`. */
export async function compressIfGz(name: string, content: Blob): Promise<Blob> {
  if (!/\.gz$/i.test(name)) return content;
  return new Response(content.stream().pipeThrough(new CompressionStream('gzip'))).blob();
}

/** Runs a writer's plan, and stores the file. */
export async function save(
  session: Session,
  plan: Plan<FileParts>,
  name: string,
  { mode }: WriteOptions,
): Promise<void> {
  const overwrite = mode?.toLowerCase() === 'overwrite';
  if (session.dryRun) return session.dryRun.write(plan, name, overwrite);
  const target = { name, mode: mode && (overwrite ? 'overwrite' : 'error') } as const;
  await session.writeFile(plan, target, (parts, heap) => compressIfGz(name, toBlob(parts, heap)));
}
