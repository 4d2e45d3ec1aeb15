import { inspect } from 'node:util';
import type { Document, DocumentBackend, WriteResult } from '../../../src/io/documents/backend.ts';
import { compare } from '../../../src/io/documents/query/values.ts';
import { ACCEPTED_OPERATORS } from '../../io/documents/accepted-operators.ts';
import { memoryStore } from '../../io/documents/memory-store.ts';
import { RandomData } from './random-data.ts';
import { operationMakers, OTHER, type Operation } from './random-operations.ts';

const COLLECTION = 'compared';
const DOCUMENTS = 8;

/** How many operations of each kind a seed runs, if not 4. */
const WEIGHTS: Record<string, number> = {
  filter: 25,
  expression: 60,
  pipeline: 25,
  projection: 8,
  update: 8,
  window: 8,
};

function show(value: unknown, sorted = false): string {
  return inspect(value, { depth: null, breakLength: Infinity, compact: true, maxArrayLength: null, sorted });
}

/** Keeps the types of numbers and the order of fields. Inexact numbers are cut to 12 digits, as maths libraries differ. */
function canonical(value: unknown, hasSet = false): unknown {
  if (typeof value === 'number')
    return Number.isInteger(value) && Math.abs(value) < 1e15 ? value + 0 : Number(value.toPrecision(12));
  if (Array.isArray(value)) return value.map((element) => canonical(element, hasSet));
  if (Object.getPrototypeOf(value ?? 0) !== Object.prototype) return value;
  const fields = Object.entries(value as Document).map(([name, field]) => {
    if (name === 'failure') return [name, (field as { code?: number }).code === 11000 ? 'duplicate' : 'refused'];
    const part = canonical(field, hasSet);
    return [name, hasSet && name === 'set' && Array.isArray(part) ? part.map((element) => show(element)).sort() : part];
  });
  return Object.fromEntries(fields);
}

async function outcomeOf(backend: DocumentBackend, { method, args, hasSet, mayReorder }: Operation) {
  const result = await (Reflect.apply(backend[method], backend, [COLLECTION, ...args]) as Promise<unknown>).catch(
    (error: Error) => error,
  );
  const isWrite = method === 'write' || method === 'findAndModify';
  const documents = isWrite ? await backend.find(COLLECTION, {}, {}) : [];
  if (result instanceof Error && result.name !== 'KindlingError') throw result;
  const refusal = result instanceof Error ? result.message : (result as WriteResult | null)?.failure?.message;
  const answer = result instanceof Error ? ['refused'] : [result].flat();
  return {
    refusal,
    documents,
    lines: [...answer, ...documents].map((line) => show(canonical(line, hasSet), mayReorder)),
  };
}

/** `$mul` changes only the type of a 0. The manual says that the embedded store cannot tell 0.0 from 0. */
function isRetypingOnly({ args }: Operation, before: Document[], afters: Document[][]): boolean {
  return show(args).includes("'$mul'") && afters.every((after) => compare(after, before) === 0);
}

export interface Comparison {
  differences: string[];
  /** The operations to which both gave one answer, that both refused, and that only a server supports. */
  answered: (Operation & { kind: string })[];
  refused: number;
  unsupported: string[];
}

/** Runs one seed's operations on the server and on an embedded store. */
export async function compareWithServer(server: DocumentBackend, seed: number, weights = WEIGHTS): Promise<Comparison> {
  const r = new RandomData(seed);
  const embedded = memoryStore();
  const fill = async (name: string, documents: Document[]) => {
    const inserts = documents.map((document) => ({ kind: 'insert', document }) as const);
    for (const backend of [server, embedded]) {
      await backend.write(name, [{ kind: 'delete', filter: {}, many: true }], true);
      await backend.write(name, inserts, true);
    }
  };
  const [documents, others] = [0, 1].map(() => Array.from({ length: DOCUMENTS }, (_, i) => r.document(i)));
  await fill(COLLECTION, documents);
  await fill(OTHER, others);

  const comparison: Comparison = { differences: [], answered: [], refused: 0, unsupported: [] };
  for (const [kind, make] of Object.entries(operationMakers(r))) {
    for (let i = 0; i < (weights[kind] ?? 4); i++) {
      const operation = make();
      const [expected, actual] = await Promise.all([server, embedded].map((backend) => outcomeOf(backend, operation)));
      if (show(expected.lines) === show(actual.lines)) {
        if (expected.refusal) comparison.refused++;
        else comparison.answered.push({ ...operation, kind });
      } else if (actual.refusal?.startsWith('The embedded store does not support')) {
        comparison.unsupported.push(actual.refusal);
      } else if (!isRetypingOnly(operation, documents, [expected.documents, actual.documents])) {
        const at = Math.max(
          0,
          expected.lines.findIndex((line, j) => line !== actual.lines[j]),
        );
        const input =
          documents[Number(/_id: (\d)/.exec(`${expected.lines[at]} ${actual.lines[at]} ${show(operation.args)}`)?.[1])];
        comparison.differences.push(
          [
            `Seed ${seed}, ${kind}: ${show(operation.args)}`,
            `  server:   ${expected.lines[at]} ${expected.refusal ?? ''}`,
            `  embedded: ${actual.lines[at]} ${actual.refusal ?? ''}`,
            `  given:    ${show(input)}`,
          ].join('\n'),
        );
      }
      const hasChanged = [expected, actual].some((outcome) => show(outcome.documents) !== show(documents));
      if (['write', 'findAndModify'].includes(operation.method) && hasChanged) await fill(COLLECTION, documents);
    }
  }
  return comparison;
}

/** The operators that the embedded store accepts, and that none of `operations` uses in that role. */
export function operatorsMissingFrom(operations: Comparison['answered']): string[] {
  const textOf = (kinds: string[]) =>
    show(operations.filter(({ kind }) => kinds.includes(kind)).map(({ args }) => args));
  const kindsByRole: Record<keyof typeof ACCEPTED_OPERATORS, string[]> = {
    Filters: ['filter'],
    Updates: ['update', 'positional', 'upsert'],
    Stages: ['pipeline'],
    Accumulators: ['pipeline'],
    Windows: ['pipeline', 'window'],
    Expressions: ['expression'],
  };
  return Object.entries(ACCEPTED_OPERATORS)
    .flatMap(([role, names]) => {
      const text = textOf(kindsByRole[role as keyof typeof kindsByRole]);
      return names.filter((name) => !text.includes(`'${name}':`));
    })
    .sort();
}
