import { defineField, type FieldKey } from './classes.ts';

interface Source {
  read(): unknown;
}

type Build = (source: Source, prototype: object | null) => object;

/** Compiling costs as much as building a few hundred objects by the loop. */
const USES_BEFORE_COMPILING = 200;
const MAX_COMPILED = 256;

const compiled = new Map<string, Build>();

function bodyFor(prototype: object | null, keys: string[]): string {
  const names = keys.map((key) => JSON.stringify(key));
  if (prototype === Object.prototype) return `return { ${names.map((name) => `${name}: source.read()`).join()} }`;
  const assignments = names.map((name) => `made[${name}] = source.read();`);
  return `const made = Object.create(prototype); ${assignments.join('')} return made`;
}

function compile(body: string): Build {
  if (compiled.size >= MAX_COMPILED) compiled.clear();
  // oxlint-disable-next-line no-implied-eval
  if (!compiled.has(body)) compiled.set(body, new Function('source', 'prototype', body) as Build);
  return compiled.get(body)!;
}

/** Makes the objects of one shape. A common shape gets code of its own, which is several times faster than a loop. */
export class ObjectBuilder {
  private uses = 0;
  private fast: Build | undefined;

  constructor(
    readonly prototype: object | null,
    private readonly keys: readonly FieldKey[],
  ) {}

  build(source: Source): object {
    const { prototype, keys } = this;
    if (this.fast) return this.fast(source, prototype);
    if (++this.uses === USES_BEFORE_COMPILING) this.compileIfSimple();
    const made = (prototype === Object.prototype ? {} : Object.create(prototype)) as object;
    for (const key of keys) defineField(made, key, source.read());
    return made;
  }

  private compileIfSimple(): void {
    const { prototype, keys } = this;
    const assignable = keys.filter((key): key is string => typeof key === 'string' && !(prototype && key in prototype));
    if (assignable.length === keys.length) this.fast = compile(bodyFor(prototype, assignable));
  }
}
