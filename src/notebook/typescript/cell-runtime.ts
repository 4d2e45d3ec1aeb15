import { asCallback } from '../../api/guard/guard.ts';
import { addAwaitFrame } from '../../engine/core/common/site.ts';
import { originOf, recordOrigin, type AnyFunction, type FunctionTemplate } from '../../engine/data/closures/origin.ts';
import { Binding } from './bindings.ts';
import { columnGuards } from './column-guards.ts';

type ReadCapture = (index: number) => unknown;

const METHOD_MARK = /\/\*kindling method (\d+)\*\//;

/** A method's key may be computed, so the method is recognised by this comment in its text. */
export function methodMark(template: number): string {
  return `/*kindling method ${template}*/`;
}

interface Method {
  method: AnyFunction;
  key: string | symbol;
  part: 'value' | 'get' | 'set';
}

function unrecordedMethods(holder: object): Method[] {
  const methods: Method[] = [];
  for (const key of Reflect.ownKeys(holder)) {
    const descriptor: Partial<Record<Method['part'], unknown>> = Object.getOwnPropertyDescriptor(holder, key)!;
    for (const part of ['value', 'get', 'set'] as const) {
      const method = descriptor[part];
      if (typeof method === 'function' && !originOf(method)) methods.push({ method: method as AnyFunction, key, part });
    }
  }
  return methods;
}

/** What a compiled cell calls as it runs. */
export class CellRuntime {
  readonly definitions = new Map<string, Binding>();
  readonly guards = columnGuards;
  readonly asCallback = asCallback;
  isResultPromise = false;

  constructor(
    private readonly cell: string,
    private readonly templates: readonly (() => FunctionTemplate)[],
    readonly currentPoll: () => () => void,
  ) {}

  /** Sees the value of the last expression before the cell's async function follows it. */
  set result(value: unknown) {
    this.isResultPromise = value instanceof Promise;
  }

  /** Called before every `await`, so that an error from outside the cell's code points at that line. */
  suspend(awaited: unknown, line: number): unknown {
    if (!(awaited instanceof Promise)) return awaited;
    return awaited.catch((thrown: unknown) => {
      if (thrown instanceof Error) addAwaitFrame(thrown, { cell: this.cell, line });
      throw thrown;
    });
  }

  /** Called after every `await`, so that a run that was stopped while it waited goes no further. */
  resume(poll: () => void, awaited: unknown): unknown {
    poll();
    return awaited;
  }

  define(name: string, read: () => unknown, write: (value: unknown) => void): void {
    this.definitions.set(name, new Binding(read, write));
  }

  recordFunction(fn: AnyFunction, template: number, readCapture: ReadCapture): AnyFunction {
    recordOrigin(fn, { template: this.templates[template], readCapture });
    return fn;
  }

  recordClass(owner: AnyFunction, template: number, readCapture: ReadCapture): void {
    this.recordFunction(owner, template, readCapture);
    for (const holder of [owner, owner.prototype as object]) {
      for (const { method, key, part } of unrecordedMethods(holder)) {
        recordOrigin(method, { owner, isStatic: holder === owner, key, part });
      }
    }
  }

  recordMethods(literal: object, readers: Record<number, ReadCapture>): object {
    for (const { method } of unrecordedMethods(literal)) {
      const template = Number(METHOD_MARK.exec(String(method))?.[1]);
      if (template in readers) this.recordFunction(method, template, readers[template]);
    }
    return literal;
  }
}
