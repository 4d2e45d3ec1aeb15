import type { FieldKey } from './classes.ts';

/** An object with more keys, or met after this many shapes, probably serves as a map, and spells out its keys. */
const MAX_KEYS = 128;
const MAX_SHAPES = 512;

/** A kind of prototype: 0 for plain objects, 1 for none, 2 for a built-in object's own, or a class's definition. */
export type PrototypeKind = 0 | 1 | 2 | Uint8Array;
export const PLAIN = 0;
export const NO_PROTOTYPE = 1;
export const BUILT_IN = 2;

/** The objects of one prototype whose keys start with a given list. */
export class ShapeNode {
  /** Given when an object has exactly these keys. */
  id = -1;
  private readonly children = new Map<FieldKey, ShapeNode>();
  private lastKey: FieldKey | undefined;
  private lastChild: ShapeNode | undefined;

  constructor(readonly prototypeKind: number) {}

  child(key: FieldKey, mayAdd: boolean): ShapeNode | undefined {
    if (key === this.lastKey && this.lastChild) return this.lastChild;
    if (mayAdd && !this.children.has(key)) this.children.set(key, new ShapeNode(this.prototypeKind));
    this.lastKey = key;
    return (this.lastChild = this.children.get(key));
  }
}

/** What a stream's tail holds: its kinds of prototype, and for each shape the number of its kind followed by its keys. */
export type ShapeList = [prototypeKinds: PrototypeKind[], shapes: [number, ...FieldKey[]][]];

/** Numbers the shapes that one stream's objects have, so that each object stores its values alone. */
export class ShapeTable {
  readonly list: ShapeList = [[], []];

  addPrototypeKind(prototypeKind: PrototypeKind): ShapeNode {
    return new ShapeNode(this.list[0].push(prototypeKind) - 1);
  }

  /** Gives -1 if the keys are not worth a shape. An empty list always gets one. */
  idOf(root: ShapeNode, keys: readonly FieldKey[]): number {
    if (keys.length > MAX_KEYS) return -1;
    const shapes = this.list[1];
    const mayAdd = shapes.length < MAX_SHAPES || keys.length === 0;
    let node: ShapeNode | undefined = root;
    for (let i = 0; node && i < keys.length; i++) node = node.child(keys[i], mayAdd);
    if (!node) return -1;
    if (node.id < 0 && mayAdd) node.id = shapes.push([root.prototypeKind, ...keys]) - 1;
    return node.id;
  }
}
