import { subslice, type Slice } from '../../../../engine/core/memory/slice.ts';
import { FLOAT_BYTES } from '../../kernels.ts';

/** Three tiles of this side fit the first-level cache together. */
export const TILE = 64;
export const TILE_AREA = TILE * TILE;
export const TILE_ROW_BYTES = TILE * FLOAT_BYTES;

/** A symmetric matrix, `bands` tiles high, as the square tiles on and above its diagonal, one band after another. */
export interface TiledMatrix {
  bands: number;
  entries: Slice<'f32'>;
}

export function tiledLength(bands: number): number {
  return ((bands * (bands + 1)) / 2) * TILE_AREA;
}

/** `band` must not exceed `column`. */
export function tileOf({ bands, entries }: TiledMatrix, band: number, column: number): Slice<'f32'> {
  const start = tiledLength(bands) - tiledLength(bands - band) + (column - band) * TILE_AREA;
  return subslice(entries, start, start + TILE_AREA);
}

/** Assigns bands to tasks, pairing long with short, so that each task gets about the same number of tiles. */
export function assignBands(bands: number): number[][] {
  const tasks = Math.min(16, Math.ceil(bands / 2));
  const shares = Array.from({ length: tasks }, (): number[] => []);
  for (let band = 0; band < bands; band++) shares[Math.min(band, bands - 1 - band) % tasks].push(band);
  return shares;
}

/** target = scale · source, or its transpose. */
export function copyTile(target: Float32Array, source: Float32Array, scale: number, transposed: boolean): void {
  const [rowStep, columnStep] = transposed ? [1, TILE] : [TILE, 1];
  for (let i = 0; i < TILE; i++) {
    for (let j = 0; j < TILE; j++) target[i * TILE + j] = scale * source[i * rowStep + j * columnStep];
  }
}
