import { mix32, absorbWord, scrambleWord } from '../../../engine/core/common/murmur.ts';

const MURMUR_SEED = 0x3c074a61;

function bytesOf(long: bigint): DataView {
  const bytes = new DataView(new ArrayBuffer(8));
  bytes.setBigInt64(0, long);
  return bytes;
}

/** MurmurHash3 (x86, 32-bit) of eight bytes. */
function murmur(bytes: DataView, seed: number): number {
  const [first, second] = [0, 4].map((at) => scrambleWord(bytes.getInt32(at, true)));
  return mix32(absorbWord(absorbWord(seed, first), second) ^ bytes.byteLength);
}

/** How Spark spreads a seed's bits before it gives each block a generator. */
export function scramble(long: bigint): bigint {
  const multiplier = 0x9e3775cd9e3775cdn;
  return BigInt.asIntN(64, bytesOf(long * multiplier).getBigInt64(0, true) * multiplier);
}

/** Spark's `XORShiftRandom`, so that a seed gives the same model here and in Spark. The state is two 32-bit halves. */
export class XorShift {
  private readonly state = new Int32Array(2);
  private spareGaussian = NaN;

  constructor(seed: bigint) {
    const bytes = bytesOf(seed);
    const low = murmur(bytes, MURMUR_SEED);
    this.state.set([low, murmur(bytes, low)]);
  }

  nextLong(): bigint {
    return BigInt.asIntN(64, (BigInt(this.nextWord()) << 32n) + BigInt(this.nextWord()));
  }

  nextDouble(): number {
    return ((this.nextWord() & 0x3ffffff) * 2 ** 27 + (this.nextWord() & 0x7ffffff)) / 2 ** 53;
  }

  /** The polar method, which yields two at a time. */
  nextGaussian(): number {
    const spare = this.spareGaussian;
    this.spareGaussian = NaN;
    if (!Number.isNaN(spare)) return spare;
    for (;;) {
      const x = 2 * this.nextDouble() - 1;
      const y = 2 * this.nextDouble() - 1;
      const square = x * x + y * y;
      if (square >= 1 || square === 0) continue;
      const scale = Math.sqrt((-2 * Math.log(square)) / square);
      this.spareGaussian = y * scale;
      return x * scale;
    }
  }

  /** state ^= state << 21; state ^= state >>> 35; state ^= state << 4 */
  private nextWord(): number {
    const { state } = this;
    const high = state[1] ^ ((state[1] << 21) | (state[0] >>> 11));
    const low = state[0] ^ (state[0] << 21) ^ (high >>> 3);
    state[1] = high ^ ((high << 4) | (low >>> 28));
    return (state[0] = low ^ (low << 4));
  }
}
