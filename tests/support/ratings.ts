import { readFileSync } from 'node:fs';
import type { DataFrame } from '../../src/api/dataframe/dataframe.ts';

export interface Rating {
  user: number;
  item: number;
  rating: number;
  timestamp?: number;
}

const FIXTURES = new URL('../fixtures/spark/', import.meta.url);

/** Lines of a user, an item, a rating and perhaps a time, read without the engine. */
export function readRatings(path: string | URL, separator = ','): Rating[] {
  const lines = readFileSync(path, 'utf8').trim().split(/\r?\n/);
  return lines
    .map((line) => line.split(separator).map(Number))
    .filter(([user]) => !Number.isNaN(user))
    .map(([user, item, rating, timestamp = 0]) => ({ user, item, rating, timestamp }));
}

/** The 300 users and 200 items that Spark's reference answers were made from. */
export const TRAIN = readRatings(new URL('ratings-train.csv', FIXTURES));
export const TEST = readRatings(new URL('ratings-test.csv', FIXTURES));

export function sparkAnswer(name: string) {
  return JSON.parse(readFileSync(new URL(`${name}.json`, FIXTURES), 'utf8'));
}

export const shifted = (rows: Rating[], offset: number) => rows.map((row) => ({ ...row, rating: row.rating + offset }));

export async function factorsOf(table: DataFrame): Promise<Record<string, number[]>> {
  return Object.fromEntries((await table.collect()).map(({ id, features }) => [id, features]));
}

export function largestDifference(a: Record<string, number[]>, b: Record<string, number[]>) {
  if (Object.keys(a).length !== Object.keys(b).length) return Infinity;
  return Math.max(...Object.keys(b).map((id) => Math.max(...b[id].map((value, k) => Math.abs(value - a[id][k])))));
}

export const total = (values: number[]) => values.reduce((a, b) => a + b, 0);
export const mean = (values: number[]) => total(values) / values.length;
export const dot = (a: number[], b: number[]) => total(a.map((value, k) => value * b[k]));

/** Gauss-Jordan elimination on `matrix` beside `rightSides`, which gives matrix⁻¹ · rightSides. */
export function solve(matrix: number[][], rightSides: number[][]) {
  const rows = matrix.map((row, i) => [...row, ...rightSides[i]]);
  rows.forEach((_, k) => {
    const pivot = (rows[k] = rows[k].map((value) => value / rows[k][k]));
    rows.forEach((row, i) => i !== k && (rows[i] = row.map((value, j) => value - row[k] * pivot[j])));
  });
  return rows.map((row) => row.slice(matrix.length));
}
