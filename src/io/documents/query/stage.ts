import type { Document } from '../backend.ts';
import type { Scope } from './scope.ts';

/** Changes none of its input, with which its output may share parts. */
export type Stage = (documents: Document[]) => Document[];

export interface StageContext {
  scope: Scope;
  /** Asks for another collection, whose documents are there by the time that the stage runs. */
  collection(name: string): () => Document[];
  compilePipeline(stages: unknown, scope: Scope): Stage;
}

export type StageOperator = (operand: unknown, context: StageContext, name: string) => Stage;
