// The way of a write. The kernel asks the main thread for a draft, and then runs a job whose driver says which slices
// go into it. The kernel copies those out, since it alone has the memory in every mode.
import { CancelledError, KindlingError, toErrorData, type ErrorData } from '../common/errors.ts';
import { withoutTrailingSlash, type Draft, type Existing, type WriteFile, type WriteMode } from '../host/drafts.ts';
import type { Remote } from '../host/rpc.ts';
import type { Slice } from '../memory/slice.ts';

export const DRAFT_SERVICE = 'drafts';

/** What a writer's plan is told of its draft. */
export interface OpenDraft {
  id: number;
  name: string;
  existing: Existing | undefined;
}

export interface Addition {
  path: string;
  chunks: (Slice<'u8'> | Uint8Array<ArrayBuffer>)[];
}

export type DraftRequest = { id: number } & ({ start: Parameters<Draft['start']>[0] } | { additions: Addition[] });

export interface KernelForDrafts {
  /** Runs the job of the kernel's write of that number, and says whether it succeeded. */
  fillDraft(write: number, draft: OpenDraft): Promise<boolean>;
  copyChunks(chunks: Addition['chunks'][]): Promise<Uint8Array<ArrayBuffer>[][]>;
}

const PATH_IN_FOLDER = /^$|^([^/\\]+=[^/\\]*\/)*part-[^/\\]+$/;

/** The drafts that one kernel is filling. */
export class OpenDrafts {
  private readonly drafts = new Map<number, { draft: Draft; busy: Promise<unknown> }>();
  private readonly lastWrites = new Map<string, Promise<unknown>>();
  private static lastId = 0;

  constructor(
    private readonly writeFile: WriteFile,
    private readonly kernel: Remote<KernelForDrafts>,
  ) {}

  /** Writes to one name take turns, so that appends that were started together all count. */
  write(name: string, mode: WriteMode, write: number): Promise<boolean> {
    const key = withoutTrailingSlash(name);
    const written = Promise.resolve(this.lastWrites.get(key)).then(() =>
      this.writeFile(key, mode, (draft) => this.fill(key, draft, write)),
    );
    this.lastWrites.set(
      key,
      written.catch(() => {}),
    );
    return written;
  }

  /** Gives the error, if there is one. */
  async answerDriver(request: DraftRequest): Promise<ErrorData | undefined> {
    const open = this.drafts.get(request.id);
    if (!open) return toErrorData(new CancelledError());
    const answer = open.busy.then(() => this.change(open.draft, request)).then(() => undefined, toErrorData);
    open.busy = answer;
    return answer;
  }

  private async fill(name: string, draft: Draft, write: number): Promise<void> {
    const [id, open] = [++OpenDrafts.lastId, { draft, busy: Promise.resolve() }];
    this.drafts.set(id, open);
    try {
      if (!(await this.kernel.fillDraft(write, { id, name, existing: draft.existing }))) throw new CancelledError();
    } finally {
      this.drafts.delete(id);
      // A stopped job answers at once, while its last addition may still be on its way to the disk.
      await open.busy;
    }
  }

  private async change(draft: Draft, request: DraftRequest): Promise<void> {
    if ('start' in request) return draft.start(request.start);
    const copies = await this.kernel.copyChunks(request.additions.map(({ chunks }) => chunks));
    for (const [i, { path }] of request.additions.entries()) {
      if (!PATH_IN_FOLDER.test(path))
        throw new KindlingError(`"${path}" is not the name of a file in a table's folder.`);
      await draft.add(path, copies[i]);
    }
  }
}
