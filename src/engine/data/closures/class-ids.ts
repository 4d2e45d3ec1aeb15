// One class may have several copies on an executor, made with different captures. Its id says that they are the same,
// and leads back to the original when instances return to the kernel.

const idsByPrototype = new WeakMap<object, number>();
const originals = new Map<number, WeakRef<object>>();
const forgotten = new FinalizationRegistry<number>((id) => originals.delete(id));
let lastId = 0;

/** In the kernel: the id of a class that a cell declared. */
export function idOfClass(prototype: object): number {
  if (!idsByPrototype.has(prototype)) {
    idsByPrototype.set(prototype, ++lastId);
    originals.set(lastId, new WeakRef(prototype));
    forgotten.register(prototype, lastId);
  }
  return idsByPrototype.get(prototype)!;
}

export function originalPrototype(id: number): object | undefined {
  return originals.get(id)?.deref();
}

function hasInstance(this: { prototype: object }, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Object.prototype.isPrototypeOf.call(this.prototype, value)) return true;
  const id = idsByPrototype.get(this.prototype);
  for (let link = Object.getPrototypeOf(value); link && id; link = Object.getPrototypeOf(link)) {
    if (idsByPrototype.get(link) === id) return true;
  }
  return false;
}

/** On an executor: makes `instanceof` accept the instances of every copy of the class. */
export function markAsCopy(copy: { prototype: object }, id: number): void {
  idsByPrototype.set(copy.prototype, id);
  if (Reflect.get(copy, Symbol.hasInstance) !== Function.prototype[Symbol.hasInstance]) return;
  Object.defineProperty(copy, Symbol.hasInstance, { value: hasInstance, configurable: true });
}
