// DuckDB writes pages of up to 100 MB, which many splits share. A task hands those that it used on to its executor's next
// one, unless the garbage collector takes them in between.

export const LARGE_PAGE_BYTES = 4 * 2 ** 20;
/** They lie outside the memory budget, so a task that holds this much holds on to no more. */
const MAX_HELD_BYTES = 2 ** 28;

let latest: WeakRef<Map<string, unknown>> | undefined;

/** The large pages of one task, and of the task before it. */
export class LargePages {
  private readonly earlier = latest?.deref();
  private readonly used = new Map<string, unknown>();
  private heldBytes = 0;

  async get<Page>(key: string, bytes: number, decode: () => Promise<Page>): Promise<Page> {
    const page = (this.earlier?.get(key) as Page | undefined) ?? (await decode());
    if (this.heldBytes < MAX_HELD_BYTES) {
      this.heldBytes += bytes;
      latest = new WeakRef(this.used.set(key, page));
    }
    return page;
  }
}
