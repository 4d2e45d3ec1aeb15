import type { Heap } from './heap.ts';

/** Where an array lies in the shared memory: a slice's `offset`. */
export type Address = number;

/**
 * Gives a getter for a WebAssembly module's functions, which work in place on a heap.
 * `code` comes from a `?wasm` import. Nothing is compiled until a task first asks, so the driver never pays for it.
 */
export function defineKernels<Exports>(code: string): (heap: Heap) => Exports {
  const instances = new WeakMap<Heap, Exports>();
  return (heap) => {
    if (!instances.has(heap)) {
      const module = new WebAssembly.Module(Uint8Array.from(atob(code), (character) => character.charCodeAt(0)));
      instances.set(heap, new WebAssembly.Instance(module, { env: { memory: heap.memory } }).exports as Exports);
    }
    return instances.get(heap)!;
  };
}
