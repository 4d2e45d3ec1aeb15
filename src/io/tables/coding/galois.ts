/** x⁸ + x⁴ + x³ + x² + 1, as in HDFS. */
const POLYNOMIAL = 285;

/** The product in GF(256). It only fills the kernel's small tables, so it needs no logarithms. */
export function multiply(a: number, b: number): number {
  let product = 0;
  for (let shifted = a, bits = b; bits > 0; bits >>= 1) {
    if (bits & 1) product ^= shifted;
    shifted = (shifted << 1) ^ (shifted & 128 ? POLYNOMIAL : 0);
  }
  return product;
}

/** Of any element but 0. */
export function inverse(a: number): number {
  let candidate = 1;
  while (multiply(a, candidate) !== 1) candidate++;
  return candidate;
}

export function unitRow(length: number, position: number): number[] {
  return Array.from({ length }, (_, column) => Number(column === position));
}

/** By Gauss-Jordan elimination. The matrix must have an inverse, as any square choice of a Cauchy code's rows has. */
export function invertMatrix(matrix: readonly number[][]): number[][] {
  const size = matrix.length;
  const rows = matrix.map((row, i) => [...row, ...unitRow(size, i)]);
  for (let column = 0; column < size; column++) {
    const found = rows.findIndex((row, i) => i >= column && row[column] !== 0);
    const scale = inverse(rows[found][column]);
    const pivot = rows[found].map((value) => multiply(value, scale));
    rows[found] = rows[column];
    for (const [i, row] of rows.entries()) {
      rows[i] = i === column ? pivot : row.map((value, j) => value ^ multiply(row[column], pivot[j]));
    }
  }
  return rows.map((row) => row.slice(size));
}
