export interface ByteRange {
  offset: number;
  bytes: number;
}

/** A set of addresses, held as sorted ranges that neither overlap nor touch. */
export class RangeSet {
  private ranges: ByteRange[] = [];
  private total = 0;

  get bytes(): number {
    return this.total;
  }

  /** The address after its last byte. */
  get end(): number {
    const last = this.ranges.at(-1);
    return last ? last.offset + last.bytes : 0;
  }

  add({ offset, bytes }: ByteRange): void {
    if (bytes === 0) return;
    const position = this.countStartingUpTo(offset);
    const before: ByteRange | undefined = this.ranges[position - 1];
    const after: ByteRange | undefined = this.ranges[position];
    if ((before && before.offset + before.bytes > offset) || (after && offset + bytes > after.offset)) {
      throw new Error(`The ${bytes} bytes at ${offset} were freed twice.`);
    }
    this.total += bytes;
    const merged = { offset, bytes };
    if (after?.offset === offset + bytes) merged.bytes += this.ranges.splice(position, 1)[0].bytes;
    if (before && before.offset + before.bytes === offset) before.bytes += merged.bytes;
    else this.ranges.splice(position, 0, merged);
  }

  remove({ offset, bytes }: ByteRange): void {
    const position = this.countStartingUpTo(offset) - 1;
    const range: ByteRange | undefined = this.ranges[position];
    if (!range || offset + bytes > range.offset + range.bytes) {
      throw new Error(`The ${bytes} bytes at ${offset} were never granted.`);
    }
    const remainders = [
      { offset: range.offset, bytes: offset - range.offset },
      { offset: offset + bytes, bytes: range.offset + range.bytes - offset - bytes },
    ];
    this.ranges.splice(position, 1, ...remainders.filter((remainder) => remainder.bytes > 0));
    this.total -= bytes;
  }

  /**
   * Takes at least `needed` and at most `wanted` bytes, ending at or below `limit`. The lowest address that fits is
   * chosen, so that pages are reused before new ones are touched.
   */
  take(needed: number, wanted = needed, limit = Infinity): ByteRange | undefined {
    const range = this.ranges.find(({ bytes }) => bytes >= needed);
    if (!range || range.offset + needed > limit) return undefined;
    const taken = { offset: range.offset, bytes: Math.min(wanted, range.bytes, limit - range.offset) };
    this.remove(taken);
    return taken;
  }

  takeAll(): ByteRange[] {
    this.total = 0;
    return this.ranges.splice(0);
  }

  private countStartingUpTo(offset: number): number {
    let low = 0;
    let high = this.ranges.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.ranges[middle].offset <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
