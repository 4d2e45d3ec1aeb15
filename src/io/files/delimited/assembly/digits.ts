/* oxlint-disable no-loss-of-precision -- Integers have 64 bits here. */
export const LF = 10;
export const CR = 13;
export const MINUS = 45;
export const ZERO = 48;

/** Each of eight bytes. */
export const ONES: u64 = 0x01010101_01010101;

/** The number whose eight digits are the bytes of `digits`, the lowest first. Neighbours are joined in three steps. */
// @inline
export function joinDigits(digits: u64): u32 {
  const pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ff_00ff00ff;
  const fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff_0000ffff;
  return <u32>(fours * 10000 + (fours >> 32));
}
