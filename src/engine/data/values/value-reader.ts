import type { TaskContext } from '../../core/executor/task.ts';
import { binaryOf } from './built-in-objects.ts';
import { ByteReader } from './byte-reader.ts';
import { classCodec, defineField, type FieldKey } from './classes.ts';
import { PLAIN, type PrototypeKind, type ShapeList } from './shapes.ts';
import { ERROR_TYPES, SMALL_INTEGER, symbolNamed, Tag, TRAILER_BYTES } from './tags.ts';

/** Reads a stream that a `ValueWriter` made. Set `position` to start at any value. */
export class ValueReader extends ByteReader {
  /** Where the values end. */
  readonly end: number;
  private builders: ObjectBuilder[] | undefined;

  /**
   * `bytes` is the whole stream. In a task, instances get a copy of their class that lasts for that task; with no task
   * they get the kernel's own.
   */
  constructor(
    bytes: Uint8Array,
    private readonly task: TaskContext | undefined,
  ) {
    super(bytes);
    this.position = bytes.length - TRAILER_BYTES;
    this.end = this.int32();
    this.position = 0;
  }

  /** Whether the stream holds instances of a class that a cell declared. */
  get hasClasses(): boolean {
    return (
      this.end < this.bytes.length - TRAILER_BYTES &&
      this.readTail()[0].some((prototypeKind) => typeof prototypeKind !== 'number')
    );
  }

  read(): unknown {
    const tag = this.bytes[this.position++];
    if (tag >= SMALL_INTEGER) return tag - SMALL_INTEGER;
    switch (tag) {
      case Tag.pair:
        return [this.read(), this.read()];
      case Tag.ascii:
        return this.ascii();
      case Tag.uint16:
        return this.uint16();
      case Tag.int32:
        return this.int32();
      case Tag.float64:
        return this.float64();
      case Tag.shaped:
        return this.builder().build(this);
      case Tag.array:
        return this.array();
      default:
        return this.uncommon(tag);
    }
  }

  private uncommon(tag: number): unknown {
    switch (tag) {
      case Tag.undefined:
        return undefined;
      case Tag.null:
        return null;
      case Tag.false:
      case Tag.true:
        return tag === Tag.true;
      case Tag.text:
        return this.text();
      case Tag.int64:
        return BigInt(this.int32() >>> 0) | (BigInt(this.int32()) << 32n);
      case Tag.hugeInteger:
        return parseHexadecimal(this.read() as string);
      case Tag.symbol:
        return symbolNamed(this.read() as string);
      case Tag.keyed:
        return this.withFields(this.builder().build(this));
      case Tag.extended:
        return this.extended();
      case Tag.date:
        return new Date(this.read() as number);
      case Tag.regExp:
        return new RegExp(this.read() as string, this.read() as string);
      case Tag.map:
        return this.map();
      case Tag.set:
        return new Set(this.read() as unknown[]);
      case Tag.binary:
        return binaryOf(this.read() as number, this.raw(this.read() as number).buffer);
      case Tag.error:
        return this.error();
      default:
        throw new Error(`No value starts at byte ${this.position - 1} of this stream.`);
    }
  }

  private array(): unknown[] {
    const length = this.count();
    // Growing an array by `push` would leave room for 17 items in each short one.
    // oxlint-disable-next-line no-new-array
    const items: unknown[] = new Array(length);
    for (let i = 0; i < length; i++) items[i] = this.read();
    return items;
  }

  private map(): Map<unknown, unknown> {
    const keys = this.read() as unknown[];
    const values = this.read() as unknown[];
    const map = new Map<unknown, unknown>();
    for (let i = 0; i < keys.length; i++) map.set(keys[i], values[i]);
    return map;
  }

  private error(): Error {
    const type = ERROR_TYPES[this.read() as number];
    const [message, stack] = [this.read() as string, this.read() as string];
    const causes = this.read() as unknown[];
    return Object.assign(new type(message, causes.length > 0 ? { cause: causes[0] } : {}), { stack });
  }

  private extended(): object {
    const made = this.read() as object;
    const { prototype } = this.builder();
    if (prototype) Object.setPrototypeOf(made, prototype);
    return this.withFields(made);
  }

  private withFields(made: object): object {
    for (let left = this.count(); left > 0; left--) defineField(made, this.read() as FieldKey, this.read());
    return made;
  }

  private builder(): ObjectBuilder {
    return (this.builders ??= this.readShapes())[this.count()];
  }

  private readTail(): ShapeList {
    const { position } = this;
    this.position = this.end;
    const tail = this.read() as ShapeList;
    this.position = position;
    return tail;
  }

  private readShapes(): ObjectBuilder[] {
    const [prototypeKinds, shapes] = this.readTail();
    const prototypes = prototypeKinds.map((prototypeKind) => this.prototypeOf(prototypeKind));
    return shapes.map(([prototypeKind, ...keys]) => new ObjectBuilder(prototypes[prototypeKind], keys));
  }

  private prototypeOf(prototypeKind: PrototypeKind): object | null {
    if (typeof prototypeKind !== 'number') return classCodec()!.decode(prototypeKind, this.task);
    return prototypeKind === PLAIN ? Object.prototype : null;
  }
}

function parseHexadecimal(text: string): bigint {
  return text.startsWith('-') ? -BigInt(`0x${text.slice(1)}`) : BigInt(`0x${text}`);
}

type Build = (source: ValueReader, prototype: object | null) => object;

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
class ObjectBuilder {
  private uses = 0;
  private fast: Build | undefined;

  constructor(
    readonly prototype: object | null,
    private readonly keys: readonly FieldKey[],
  ) {}

  build(source: ValueReader): object {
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
