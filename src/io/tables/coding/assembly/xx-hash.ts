// @inline
function fromHalves(high: u32, low: u32): u64 {
  return ((high as u64) << 32) | (low as u64);
}

/** XXH64 with the seed 0, as Yann Collet specifies it. */
export function xxHash64(start: usize, length: usize): u64 {
  const prime1 = fromHalves(0x9e3779b1, 0x85ebca87);
  const prime2 = fromHalves(0xc2b2ae3d, 0x27d4eb4f);
  const prime3 = fromHalves(0x165667b1, 0x9e3779f9);
  const prime4 = fromHalves(0x85ebca77, 0xc2b2ae63);
  const prime5 = fromHalves(0x27d4eb2f, 0x165667c5);
  const end = start + length;
  let at = start;
  let hash = prime5;
  if (length >= 32) {
    let laneA = prime1 + prime2;
    let laneB = prime2;
    let laneC: u64 = 0;
    let laneD = laneC - prime1;
    for (; at + 32 <= end; at += 32) {
      laneA = absorb(laneA, load<u64>(at), prime1, prime2);
      laneB = absorb(laneB, load<u64>(at, 8), prime1, prime2);
      laneC = absorb(laneC, load<u64>(at, 16), prime1, prime2);
      laneD = absorb(laneD, load<u64>(at, 24), prime1, prime2);
    }
    hash = rotl<u64>(laneA, 1) + rotl<u64>(laneB, 7) + rotl<u64>(laneC, 12) + rotl<u64>(laneD, 18);
    hash = (hash ^ absorb(0, laneA, prime1, prime2)) * prime1 + prime4;
    hash = (hash ^ absorb(0, laneB, prime1, prime2)) * prime1 + prime4;
    hash = (hash ^ absorb(0, laneC, prime1, prime2)) * prime1 + prime4;
    hash = (hash ^ absorb(0, laneD, prime1, prime2)) * prime1 + prime4;
  }
  hash += length as u64;
  for (; at + 8 <= end; at += 8)
    hash = rotl<u64>(hash ^ absorb(0, load<u64>(at), prime1, prime2), 27) * prime1 + prime4;
  for (; at + 4 <= end; at += 4) hash = rotl<u64>(hash ^ ((load<u32>(at) as u64) * prime1), 23) * prime2 + prime3;
  for (; at < end; at++) hash = rotl<u64>(hash ^ ((load<u8>(at) as u64) * prime5), 11) * prime1;
  hash = (hash ^ (hash >> 33)) * prime2;
  hash = (hash ^ (hash >> 29)) * prime3;
  return hash ^ (hash >> 32);
}

// @inline
function absorb(lane: u64, word: u64, prime1: u64, prime2: u64): u64 {
  return rotl<u64>(lane + word * prime2, 31) * prime1;
}
