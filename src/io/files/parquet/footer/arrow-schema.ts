// Looks up fields in the schema that Arrow notes in a footer, which is a FlatBuffers message. Nothing is read unless it
// is asked for, and a wrong offset throws. Arrow's libraries parse it whole, and run out of memory on a damaged length.
import type { Meaning } from './meaning.ts';

/** The numbers of the tables' slots, and of the types, in Arrow's Message.fbs and Schema.fbs. */
const MESSAGE_HEADER = 2;
const SCHEMA_FIELDS = 1;
const FIELD = { typeId: 2, type: 3, children: 5 };
const BINARY_TYPES = [4, 15, 19, 23];
const DURATION_TYPE = 18;
const MILLISECONDS = 1;

/** Since version 0.15 the message's length follows this. */
const CONTINUATION = -1;

export class ArrowField {
  private constructor(
    private readonly view: DataView,
    private readonly table: number,
    private readonly childrenSlot = FIELD.children,
  ) {}

  /** The schema, whose children are the columns. */
  static rootOf({ buffer, byteOffset, byteLength }: Uint8Array): ArrowField {
    const view = new DataView(buffer, byteOffset, byteLength);
    const start = view.getInt32(0, true) === CONTINUATION ? 8 : 4;
    const message = new ArrowField(view, start + view.getUint32(start, true));
    return new ArrowField(view, message.follow(message.slot(MESSAGE_HEADER)!), SCHEMA_FIELDS);
  }

  get childCount(): number {
    const slot = this.slot(this.childrenSlot);
    return slot === undefined ? 0 : this.view.getUint32(this.follow(slot), true);
  }

  child(position: number): ArrowField {
    return new ArrowField(this.view, this.follow(this.follow(this.slot(this.childrenSlot)!) + 4 + 4 * position));
  }

  /** What its type says of a leaf that Parquet's own types take for `stored`. */
  refine(stored: Meaning): Meaning {
    const slot = this.slot(FIELD.typeId);
    const typeId = slot === undefined ? 0 : this.view.getUint8(slot);
    if (stored.kind === 'bytes' && BINARY_TYPES.includes(typeId)) return { kind: 'binary' };
    if (stored.kind !== 'integer' || typeId !== DURATION_TYPE) return stored;
    const unitSlot = new ArrowField(this.view, this.follow(this.slot(FIELD.type)!)).slot(0);
    const unit = unitSlot === undefined ? MILLISECONDS : this.view.getUint16(unitSlot, true);
    return unit <= 3 ? { kind: 'duration', digits: 3 * unit } : stored;
  }

  private follow(position: number): number {
    return position + this.view.getUint32(position, true);
  }

  /** Where a slot's value lies, unless it has its default. */
  private slot(number: number): number | undefined {
    const { view, table } = this;
    const layout = table - view.getInt32(table, true);
    const entry = 4 + 2 * number;
    const offset = entry < view.getUint16(layout, true) ? view.getUint16(layout + entry, true) : 0;
    return offset === 0 ? undefined : table + offset;
  }
}
