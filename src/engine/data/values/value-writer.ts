import { KindlingError } from '../../core/common/errors.ts';
import type { Allocator } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { bytesOf, isBuiltInObject, isBuiltInPrototype, namedKeysOf, viewTypeOf } from './built-in-objects.ts';
import { ByteWriter } from './byte-writer.ts';
import { classCodec, fieldKeysOf, privateKeysOf, type FieldKey } from './classes.ts';
import { describeKind, pathTo, remedyFor } from './paths.ts';
import { BUILT_IN, NO_PROTOTYPE, PLAIN, ShapeTable, type PrototypeKind, type ShapeNode } from './shapes.ts';
import { ERROR_TYPES, SMALL_INTEGER, symbolName, Tag } from './tags.ts';

/** Counting levels finds a cycle at no cost to the values that have none. */
const MAX_DEPTH = 1000;

/** How the objects of one prototype are written. */
interface Kind {
  shapes: ShapeNode;
  extendsBuiltIn: boolean;
  hasPrivateFields: boolean;
}

/**
 * Appends JavaScript values to a stream of bytes. A value can be read from its own offset, given the whole stream. An
 * object that is met twice is written twice.
 */
export class ValueWriter {
  private readonly out: ByteWriter;
  private readonly table = new ShapeTable();
  private readonly kinds = new Map<object | null, Kind>();
  private plainShapes: ShapeNode | undefined;
  private root: unknown;

  /** With an allocator the bytes go to shared memory as they are written. */
  constructor(allocator?: Allocator) {
    this.out = new ByteWriter(allocator);
  }

  /** The offset at which the next value will start. */
  get position(): number {
    return this.out.position;
  }

  write(value: unknown): void {
    this.root = value;
    this.value(value, 0);
  }

  /** Ends a stream that has an allocator. */
  finish(): Slice<'u8'> {
    this.writeTail();
    return this.out.toSlice();
  }

  /** Ends a stream that has no allocator. */
  finishBytes(): Uint8Array {
    this.writeTail();
    return this.out.toBytes();
  }

  private writeTail(): void {
    const { position } = this.out;
    if (this.table.list[0].length > 0) this.write(this.table.list);
    this.out.int32(position);
  }

  private value(value: unknown, depth: number): void {
    if (typeof value === 'number') this.number(value);
    else if (typeof value === 'string') this.out.text(value);
    else if (typeof value !== 'object' || value === null) this.otherPrimitive(value);
    else if (depth > MAX_DEPTH) throw tooDeep();
    else if (isSimpleArray(value)) this.array(value, depth + 1);
    else if (!this.objectOfKnownShape(value, depth + 1)) this.object(value, depth + 1);
  }

  private number(value: number): void {
    const { out } = this;
    if ((value | 0) !== value || Object.is(value, -0)) {
      out.byte(Tag.float64);
      out.float64(value);
    } else if (value >>> 0 < 0x100 - SMALL_INTEGER) {
      out.byte(SMALL_INTEGER + value);
    } else if (value >>> 0 < 0x10000) {
      out.byte(Tag.uint16);
      out.uint16(value);
    } else {
      out.byte(Tag.int32);
      out.int32(value);
    }
  }

  private otherPrimitive(value: unknown): void {
    if (value === undefined) return this.out.byte(Tag.undefined);
    if (value === null) return this.out.byte(Tag.null);
    if (typeof value === 'boolean') return this.out.byte(value ? Tag.true : Tag.false);
    if (typeof value === 'bigint') return this.bigint(value);
    const name = typeof value === 'symbol' ? symbolName(value) : undefined;
    if (name === undefined) throw this.refusal(value);
    this.tagged(Tag.symbol, [name], 0);
  }

  private bigint(value: bigint): void {
    if (BigInt.asIntN(64, value) !== value) return this.tagged(Tag.hugeInteger, [value.toString(16)], 0);
    this.out.byte(Tag.int64);
    this.out.int32(Number(BigInt.asIntN(32, value)));
    this.out.int32(Number(value >> 32n));
  }

  private array(items: unknown[], depth: number): void {
    const { length } = items;
    this.out.byte(length === 2 ? Tag.pair : Tag.array);
    if (length !== 2) this.out.count(length);
    for (let i = 0; i < length; i++) this.value(items[i], depth);
  }

  /** Says whether it wrote the object. It avoids `getPrototypeOf` and `keys`, which cost as much as all the rest. */
  private objectOfKnownShape(value: object, depth: number): boolean {
    // Merely starting a `for...in` loop lists every index of a typed array.
    if (value.constructor !== Object) return false;
    let shape = this.plainShapes;
    for (const key in value) {
      if (!shape || !Object.prototype.hasOwnProperty.call(value, key)) return false;
      shape = shape.child(key, false);
    }
    if (!shape || shape.id < 0 || shape === this.plainShapes) return false;
    this.out.byte(Tag.shaped);
    this.out.count(shape.id);
    for (const key in value) this.value((value as Record<string, unknown>)[key], depth);
    return true;
  }

  private object(value: object, depth: number): void {
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype === Object.prototype) {
      return this.fields(value, (this.plainShapes ??= this.table.addPrototypeKind(PLAIN)), Object.keys(value), depth);
    }
    const mayHaveFields = Array.isArray(value) || value instanceof Error;
    if (!mayHaveFields && isBuiltInPrototype(prototype)) return this.builtIn(value, depth);
    const { shapes, extendsBuiltIn, hasPrivateFields } = this.kinds.get(prototype) ?? this.addKind(prototype, value);
    const keys = hasPrivateFields ? fieldKeysOf(value) : Object.keys(value);
    if (!extendsBuiltIn) return this.fields(value, shapes, keys, depth);
    this.out.byte(Tag.extended);
    this.builtIn(value, depth);
    this.keyedFields(value, shapes, 'length' in value ? namedKeysOf(keys) : keys, depth);
  }

  private addKind(prototype: object | null, example: object): Kind {
    const extendsBuiltIn = isBuiltInObject(example);
    let prototypeKind: PrototypeKind | undefined = prototype ? classCodec()?.encode(prototype) : NO_PROTOTYPE;
    if (isBuiltInPrototype(prototype) || example instanceof Error) prototypeKind ??= BUILT_IN;
    if (prototypeKind === undefined) throw this.refusal(example);
    const hasPrivateFields = privateKeysOf(example).length > 0;
    const kind = { shapes: this.table.addPrototypeKind(prototypeKind), extendsBuiltIn, hasPrivateFields };
    this.kinds.set(prototype, kind);
    return kind;
  }

  private fields(value: object, shapes: ShapeNode, keys: FieldKey[], depth: number): void {
    const shape = this.table.idOf(shapes, keys);
    this.out.byte(shape < 0 ? Tag.keyed : Tag.shaped);
    if (shape < 0) return this.keyedFields(value, shapes, keys, depth);
    this.out.count(shape);
    for (let i = 0; i < keys.length; i++) this.value((value as Record<FieldKey, unknown>)[keys[i]], depth);
  }

  private keyedFields(value: object, shapes: ShapeNode, keys: FieldKey[], depth: number): void {
    this.out.count(this.table.idOf(shapes, []));
    this.out.count(keys.length);
    for (const key of keys) {
      this.value(key, depth);
      this.value((value as Record<FieldKey, unknown>)[key], depth);
    }
  }

  private builtIn(value: object, depth: number): void {
    if (Array.isArray(value)) return this.array(value, depth);
    if (value instanceof Date) return this.tagged(Tag.date, [value.getTime()], depth);
    if (value instanceof RegExp) return this.tagged(Tag.regExp, [value.source, value.flags], depth);
    if (value instanceof Set) return this.tagged(Tag.set, [[...Set.prototype.values.call(value)]], depth);
    if (value instanceof Map) {
      const { prototype } = Map;
      return this.tagged(Tag.map, [[...prototype.keys.call(value)], [...prototype.values.call(value)]], depth);
    }
    if (value instanceof Error) {
      const type = ERROR_TYPES.findIndex((errorType) => value instanceof errorType);
      return this.tagged(Tag.error, [type, value.message, value.stack, 'cause' in value ? [value.cause] : []], depth);
    }
    const bytes = bytesOf(value as ArrayBuffer | ArrayBufferView);
    this.tagged(Tag.binary, [viewTypeOf(value), bytes.length], depth);
    this.out.raw(bytes);
  }

  private tagged(tag: number, parts: unknown[], depth: number): void {
    this.out.byte(tag);
    for (const part of parts) this.value(part, depth);
  }

  private refusal(value: unknown): KindlingError {
    const path = pathTo(this.root, value);
    return new KindlingError(
      `${path ? `value${path}` : 'A value'} is ${describeKind(value)}, which cannot be stored or sent as data. ` +
        (remedyFor(value) ??
          'Data may hold numbers, text, arrays, objects, Map, Set, Date, RegExp, typed arrays, errors, and instances ' +
            'of classes that a cell declares outside the task.'),
    );
  }
}

/** A match is the one array that commonly has properties of its own. */
function isSimpleArray(value: object): value is unknown[] {
  return Array.isArray(value) && value.constructor === Array && (value as RegExpMatchArray).input === undefined;
}

function tooDeep(): KindlingError {
  return new KindlingError(
    `A value contains itself, or is nested over ${MAX_DEPTH} levels deep, so it cannot be stored or sent as data. ` +
      'Refer to other records by an id instead.',
  );
}
