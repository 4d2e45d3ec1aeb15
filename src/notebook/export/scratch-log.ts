import { recordsAfter, type DocumentLog, type LogEntry, type LogTail } from '../../io/documents/host.ts';

/** A copy-on-write view of the user's collections. Changes made during planning are kept only in memory. */
export class ScratchLog implements DocumentLog {
  private readonly copies = new Map<string, Promise<Map<number, Uint8Array>>>();

  constructor(
    private readonly stored: DocumentLog,
    private readonly onChange: () => void,
  ) {}

  discardChanges(): void {
    this.copies.clear();
  }

  async read(collection: string, after: number): Promise<LogTail> {
    const records = await this.copyOf(collection);
    const { wanted, ...bounds } = recordsAfter([...records.keys()], after);
    return { ...bounds, records: wanted.map((number) => records.get(number)!) };
  }

  async append(collection: string, { after, record, keepFrom }: LogEntry): Promise<boolean> {
    const records = await this.copyOf(collection);
    if (([...records.keys()].at(-1) ?? 0) !== after) return false;
    records.set(after + 1, record);
    this.onChange();
    for (const number of records.keys()) if (number < keepFrom) records.delete(number);
    return true;
  }

  async collections(): Promise<string[]> {
    const names = new Set(await this.stored.collections());
    for (const [name, records] of this.copies) {
      if ([...(await records).values()].at(-1)?.length) names.add(name);
      else names.delete(name);
    }
    return [...names];
  }

  private copyOf(collection: string): Promise<Map<number, Uint8Array>> {
    const load = async (): Promise<Map<number, Uint8Array>> => {
      const { last, records } = await this.stored.read(collection, 0);
      return new Map(records.map((record, i) => [last - records.length + 1 + i, record]));
    };
    if (!this.copies.has(collection)) this.copies.set(collection, load());
    return this.copies.get(collection)!;
  }
}
