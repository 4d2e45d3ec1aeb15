import { wordAt } from '../../../engine/core/memory/assembly/arrays';
import { PANEL_ROWS, addProduct } from './products';
import { gram, penalty, rank, ratingCount, rowBytes, targets, vectors, weights } from './row-problem';
import { SHORT_ROW, addShortRows } from './short-rows';
import { addFour, clear, copy, FLOAT, floatAt, LANES, setFloat, setScaled } from './vectors';

/** Writes the described row's matrix (its upper triangle) and right side. `panel` has room for `PANEL_ROWS` rows. */
export function buildNormalEquations(matrix: usize, rightSide: usize, panel: usize): void {
  const matrixBytes = (rowBytes / FLOAT) * rowBytes;
  if (gram) copy(matrix, gram, matrixBytes);
  else clear(matrix, matrixBytes);
  clear(rightSide, rowBytes);
  if (rowBytes === SHORT_ROW) addShortRows(matrix, rightSide);
  else addByPanels(matrix, rightSide, panel);
  for (let k: usize = 0; k < rank; k++) setFloat(matrix + k * rowBytes, k, floatAt(matrix + k * rowBytes, k) + penalty);
}

function addByPanels(matrix: usize, rightSide: usize, panel: usize): void {
  for (let first: usize = 0; first < ratingCount; first += PANEL_ROWS) {
    const rows = min(PANEL_ROWS, ratingCount - first);
    gatherPanel(panel, rightSide, first, rows);
    if (gram) weighPanel(panel, first, rows);
    addProduct(matrix, panel, panel, rows, rowBytes, true);
  }
}

/** Four ratings at a time, so that their cache misses overlap. */
function gatherPanel(panel: usize, rightSide: usize, first: usize, rows: usize): void {
  const bytes = rowBytes;
  for (let i = first, row = panel; i < first + rows; i += 4, row += 4 * bytes) {
    const a = wordAt(vectors, i),
      b = wordAt(vectors, i + 1),
      c = wordAt(vectors, i + 2),
      d = wordAt(vectors, i + 3);
    for (let at: usize = 0; at < bytes; at += LANES) {
      v128.store(row + at, v128.load(a + at));
      v128.store(row + bytes + at, v128.load(b + at));
      v128.store(row + 2 * bytes + at, v128.load(c + at));
      v128.store(row + 3 * bytes + at, v128.load(d + at));
    }
    addFour(rightSide, v128.load(targets + i * FLOAT), a, b, c, d, bytes);
  }
}

function weighPanel(panel: usize, first: usize, rows: usize): void {
  for (let i: usize = 0; i < rows; i++) {
    const row = panel + i * rowBytes;
    setScaled(row, sqrt(floatAt(weights, first + i)), row, rowBytes);
  }
}
