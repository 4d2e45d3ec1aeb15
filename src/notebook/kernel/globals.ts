import { Binding } from '../typescript/bindings.ts';

/** The names by which code gets hold of the global object. */
export const GLOBAL_OBJECT_NAMES = ['globalThis', 'self', 'global'];

const builtInNames = new Set(Object.getOwnPropertyNames(globalThis));

/** Whether a name that no cell declares could lead to something that a cell put on the global object. */
export function mayBeAddedGlobal(name: string): boolean {
  return GLOBAL_OBJECT_NAMES.includes(name) || !(builtInNames.has(name) || name in Object.getPrototypeOf(globalThis));
}

type Added = Readonly<Record<string, unknown>>;

/** What cells have added to the global object, as one value that is replaced whenever a property changes. */
export function addedGlobals(): Binding {
  const global = globalThis as Record<string, unknown>;
  const ownNames = new Set(Object.getOwnPropertyNames(global));
  const addedNames = (): string[] => Object.keys(global).filter((name) => !ownNames.has(name));
  let last: Added = Object.freeze({});
  const read = (): Added => {
    const names = addedNames();
    const isSame =
      names.length === Object.keys(last).length &&
      names.every((name) => Object.hasOwn(last, name) && Object.is(last[name], global[name]));
    return isSame ? last : (last = Object.freeze(Object.fromEntries(names.map((name) => [name, global[name]]))));
  };
  return new Binding(read, (value) => {
    last = value as Added;
    for (const name of addedNames()) if (!Object.hasOwn(last, name)) Reflect.deleteProperty(global, name);
    for (const name of Object.keys(last)) Reflect.set(global, name, last[name]);
  });
}
