import { checkOptions } from '../../engine/core/common/options.ts';
import { arrayBrowser } from '../../engine/sql/browse/array-browser.ts';
import type { Document, Selection } from '../../io/documents/backend.ts';
import { copyData } from '../../io/documents/documents.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { withResponder } from '../outputs/questions.ts';
import { SELECTION_RULES } from './arguments.ts';

const ROWS_SHOWN = 20;

/** Documents that are fetched when they are first asked for. It works with `for await`, and shows as a table. */
export class Cursor<T> {
  readonly #fetch: () => Promise<T[]>;
  #fetched: Promise<T[]> | undefined;
  #position = 0;

  constructor(fetch: () => Promise<T[]>) {
    this.#fetch = fetch;
  }

  /** All the documents, except those that `next` has taken. */
  async toArray(): Promise<T[]> {
    return this.#fetched ? (await this.#fetched).slice(this.#position) : this.#fetch();
  }

  /** Whether a document is left. */
  async hasNext(): Promise<boolean> {
    return this.#position < (await (this.#fetched ??= this.#fetch())).length;
  }

  /** The next document, or null after the last. */
  async next(): Promise<T | null> {
    return (await (this.#fetched ??= this.#fetch()))[this.#position++] ?? null;
  }

  /** Calls the function with each document that is left. */
  async forEach(visit: (document: T) => void): Promise<void> {
    for (const document of await this.toArray()) visit(document);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    yield* await this.toArray();
  }

  async [toOutput](): Promise<Output> {
    const documents = (await this.#fetch()) as Document[];
    const names = [...new Set(documents.flatMap((document) => Object.keys(document)))];
    const shape = { columns: names.map((name) => ({ name, type: '' })), totalRows: documents.length };
    const answers = arrayBrowser({
      ...shape,
      cellAt: (row, i) => (Object.hasOwn(documents[row], names[i]) ? (documents[row][names[i]] ?? null) : null),
    });
    return withResponder({ kind: 'table', ...shape, rows: answers.rows({ start: 0, count: ROWS_SHOWN }) }, answers);
  }
}

/** What `find` gives. In whatever order they are called, sorting comes first, then skipping, then the limit. */
export class FindCursor<T> extends Cursor<T> {
  readonly #selection: Selection;

  constructor(fetch: (selection: Selection) => Promise<T[]>, options: Selection) {
    const selection = checkOptions('find', options, SELECTION_RULES);
    super(() => fetch(copyData(selection)));
    this.#selection = selection;
  }

  /** Sorts by these fields, as in `{ score: -1, _id: 1 }`. */
  sort(sort: Record<string, 1 | -1>): this {
    return this.#with({ sort });
  }

  /** Skips the first documents. */
  skip(skip: number): this {
    return this.#with({ skip });
  }

  /** Gives at most this many documents. */
  limit(limit: number): this {
    return this.#with({ limit });
  }

  /** The fields to keep, as in `{ title: 1 }`, or to leave out, as in `{ _id: 0 }`. */
  project(projection: Document): this {
    return this.#with({ projection });
  }

  #with(change: Selection): this {
    Object.assign(this.#selection, checkOptions('find', change, SELECTION_RULES));
    return this;
  }
}
