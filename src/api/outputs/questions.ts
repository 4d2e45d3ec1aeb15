import type { Resolved } from '../../engine/core/driver/dataset.ts';
import type { Heap } from '../../engine/core/memory/heap.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { CountRequest, CsvRequest, PageRequest, SummaryRequest } from '../../engine/sql/browse/browser.ts';
import type { ColumnSummary } from '../../engine/sql/browse/summary.ts';
import type { GraphQuestions } from './graph-outputs.ts';
import type { Output, TableCell } from './output.ts';

/** What the page may ask about the value behind an output. Requests and answers are plain data. */
export interface Questions extends GraphQuestions {
  rows: { request: PageRequest; answer: TableCell[][] };
  /** How many rows pass a filter. */
  count: { request: CountRequest; answer: number };
  summary: { request: SummaryRequest; answer: ColumnSummary };
  /** All of a table's rows that pass the filter. Spreadsheet formulas in them have not been escaped. */
  csv: { request: CsvRequest; answer: Blob };
  /** An RDD's first records, as text. */
  records: { request: { count: number }; answer: string[] };
}

export type Question = keyof Questions;
export type RequestOf<Q extends Question> = Questions[Q]['request'];
export type AnswerTo<Q extends Question> = Questions[Q]['answer'];

/** As `Session.run`, but the job belongs to no run of a cell, and prints nothing. */
export type RunForAnswer = <Lowered, T>(
  action: Plan<Lowered>,
  read: (value: Resolved<Lowered>, heap: Heap) => T | Promise<T>,
) => Promise<T>;

export type Responder = {
  [Q in Question]?: (request: RequestOf<Q>, run: RunForAnswer) => AnswerTo<Q> | Promise<AnswerTo<Q>>;
};

/** A symbol, so that a copy of an output keeps its responder and a message to the page does not. */
const responder = Symbol('responder');

/** The kernel gives this output a `handle`, and keeps `respond` until the cell is run again or deleted. */
export function withResponder<O extends Output>(output: O, respond: Responder): O {
  return { ...output, [responder]: respond };
}

export function responderOf(output: Output): Responder | undefined {
  return (output as { [responder]?: Responder })[responder];
}
