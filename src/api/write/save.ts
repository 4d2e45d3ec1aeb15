import type { OpenDraft } from '../../engine/core/cluster/open-drafts.ts';
import { withSite } from '../../engine/core/common/errors.ts';
import type { Rule } from '../../engine/core/common/options.ts';
import type { Resolved } from '../../engine/core/driver/dataset.ts';
import { alreadyExists, keepsRows, type WriteMode } from '../../engine/core/host/drafts.ts';
import { checkWritable } from '../../engine/core/host/host.ts';
import type { Heap } from '../../engine/core/memory/heap.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { FileParts } from '../../io/files/write/encode.ts';
import type { Session } from '../session/session.ts';

export type SaveMode = 'error' | 'errorifexists' | 'overwrite' | 'ignore';

export interface WriteOptions {
  /** If the file exists, `'overwrite'` replaces it, `'ignore'` leaves it and `'error'` fails. The default is to fail, except that in the browser a notebook may replace its own output. */
  mode?: SaveMode;
}

export const MODE_RULE: Rule = {
  expected: '"error", "overwrite" or "ignore"',
  accepts: (value) => typeof value === 'string' && /^(error|errorifexists|overwrite|ignore)$/i.test(value),
};

/** Spark takes a mode in any letter case. */
export function writeModeOf(mode: string | undefined): WriteMode {
  return mode?.toLowerCase().replace('ifexists', '') as WriteMode;
}

/** The separator that a file's name suggests. */
export function separatorFor(name: string, otherwise: string): string {
  return /\.csv(\.gz)?\/*$/i.test(name) ? ',' : /\.(tsv|tab)(\.gz)?\/*$/i.test(name) ? '\t' : otherwise;
}

export function toBlob(parts: Resolved<FileParts>, heap: Heap): Blob {
  // A Blob cannot be made from a view of shared memory. Copying one chunk at a time keeps each copy short-lived.
  return new Blob(
    parts.flatMap((part): BlobPart[] =>
      typeof part === 'string' ? [part] : part.map((chunk) => new Blob([heap.view(chunk).slice()])),
    ),
  );
}

/** Runs a writer's plan into a draft, under `name` or under the name that the sample dial gives it. */
export async function save(session: Session, action: Plan<void>, name: string, mode: WriteMode): Promise<void> {
  if (session.dryRun) return session.dryRun.write(action, name, mode);
  const { dial, engine } = session;
  const [file, context] = [{ kind: 'file', name } as const, dial.contextOf(session.origin)];
  try {
    checkWritable(name);
    dial.notePlan(action);
    dial.noteUse({ ...file, as: 'written' });
    await session.runWithin(action, async (plan, sample, run) => {
      const destination = await dial.names.destinationOf(
        file,
        sample,
        keepsRows(mode) ? 'append' : (mode ?? 'error'),
        context,
      );
      const fill = (draft: OpenDraft): Promise<unknown> =>
        run({ ...plan, options: { ...(plan.options as object), draft } });
      if (await engine.writeFile(destination.name, destination.replaces ? 'overwrite' : mode, fill))
        await destination.commit();
    });
  } catch (error) {
    throw withSite(error, action.site);
  }
}

/** As `save`, but the mode `error` refuses an empty folder too, as in Spark. A browser stores no such folder. */
export async function saveFolder(session: Session, action: Plan<void>, name: string, mode: WriteMode): Promise<void> {
  const isPlain = mode === 'error' && !session.dryRun && !session.dial.isTurned;
  if (isPlain && (await session.engine.manager.accessFiles('status', [name])))
    throw withSite(alreadyExists(name), action.site);
  await save(session, action, name, mode);
}
