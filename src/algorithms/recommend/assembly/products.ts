// Products of panels, `left` transposed times `right`, in tiles whose sums stay in registers. A panel is a few rows
// side by side in memory, small enough for the first-level cache. The panels and the result have rows of one length.
import { FLOAT, LANES, lane0, lane1, lane2, lane3, plusProduct } from './vectors';

export const PANEL_ROWS: usize = 96;

// @inline
export function addTo(target: usize, sum: v128): void {
  v128.store(target, f32x4.add(v128.load(target), sum));
}

// @inline
function addTile4By8(tile: usize, left: usize, right: usize, panelBytes: usize, rowBytes: usize): void {
  let near0 = f32x4.splat(0),
    near1 = near0,
    near2 = near0,
    near3 = near0;
  let far0 = near0,
    far1 = near0,
    far2 = near0,
    far3 = near0;
  for (let at: usize = 0; at < panelBytes; at += rowBytes) {
    const scales = v128.load(left + at),
      near = v128.load(right + at),
      far = v128.load(right + at + LANES);
    near0 = plusProduct(near0, near, lane0(scales));
    far0 = plusProduct(far0, far, lane0(scales));
    near1 = plusProduct(near1, near, lane1(scales));
    far1 = plusProduct(far1, far, lane1(scales));
    near2 = plusProduct(near2, near, lane2(scales));
    far2 = plusProduct(far2, far, lane2(scales));
    near3 = plusProduct(near3, near, lane3(scales));
    far3 = plusProduct(far3, far, lane3(scales));
  }
  addColumns(tile, near0, near1, near2, near3, rowBytes);
  addColumns(tile + LANES, far0, far1, far2, far3, rowBytes);
}

// @inline
function addTile4By4(tile: usize, left: usize, right: usize, panelBytes: usize, rowBytes: usize): void {
  let sum0 = f32x4.splat(0),
    sum1 = sum0,
    sum2 = sum0,
    sum3 = sum0;
  for (let at: usize = 0; at < panelBytes; at += rowBytes) {
    const scales = v128.load(left + at),
      part = v128.load(right + at);
    sum0 = plusProduct(sum0, part, lane0(scales));
    sum1 = plusProduct(sum1, part, lane1(scales));
    sum2 = plusProduct(sum2, part, lane2(scales));
    sum3 = plusProduct(sum3, part, lane3(scales));
  }
  addColumns(tile, sum0, sum1, sum2, sum3, rowBytes);
}

// @inline
export function addColumns(tile: usize, row0: v128, row1: v128, row2: v128, row3: v128, rowBytes: usize): void {
  addTo(tile, row0);
  addTo(tile + rowBytes, row1);
  addTo(tile + 2 * rowBytes, row2);
  addTo(tile + 3 * rowBytes, row3);
}

/** result += leftᵀ right. With `upperOnly`, the tiles wholly below the diagonal are left as they are. */
export function addProduct(
  result: usize,
  left: usize,
  right: usize,
  rows: usize,
  rowBytes: usize,
  upperOnly: bool,
): void {
  const panelBytes = rows * rowBytes;
  for (let top: usize = 0; top < rowBytes; top += LANES) {
    const band = result + (top / FLOAT) * rowBytes;
    let column: usize = upperOnly ? top : 0;
    for (; column + LANES < rowBytes; column += 2 * LANES) {
      addTile4By8(band + column, left + top, right + column, panelBytes, rowBytes);
    }
    if (column < rowBytes) addTile4By4(band + column, left + top, right + column, panelBytes, rowBytes);
  }
}

/** Adds the outer product of each row with itself to the upper triangle of `result`. */
export function addOuterProducts(result: usize, matrix: usize, rows: usize, rowBytes: usize): void {
  for (let first: usize = 0; first < rows; first += PANEL_ROWS) {
    const panel = matrix + first * rowBytes;
    addProduct(result, panel, panel, min(PANEL_ROWS, rows - first), rowBytes, true);
  }
}
