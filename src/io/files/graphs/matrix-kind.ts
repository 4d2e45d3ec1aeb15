import { excerpt, Unreadable } from '../input/errors.ts';

/** What the first line of a Matrix Market file says. */
export interface MatrixKind {
  isComplex: boolean;
  /** Whether only one triangle is stored. */
  isTriangle: boolean;
  /** Which part of an entry has the other sign across the diagonal. */
  negates: { weight: boolean; imaginary: boolean };
  /** Whether entry (j, i) equals entry (i, j), so that the graph is undirected. */
  isSymmetric: boolean;
}

export function parseBanner(line: string): MatrixKind {
  const words = line.toLowerCase().trim().split(/\s+/);
  if (words[1] !== 'matrix')
    throw new Unreadable(`its first line, ${excerpt(line)}, does not say that it is a matrix, as a graph must be.`);
  const isComplex = words.includes('complex');
  const isSkew = words.includes('skew-symmetric');
  const isTriangle = isSkew || words.includes('symmetric') || words.includes('hermitian');
  const negates = { weight: isSkew, imaginary: isComplex && (isSkew || words.includes('hermitian')) };
  return { isComplex, isTriangle, negates, isSymmetric: isTriangle && !negates.weight && !negates.imaginary };
}
