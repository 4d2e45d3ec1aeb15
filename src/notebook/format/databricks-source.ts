import { newCellId, type Cell } from '../cell.ts';
import { readCodeCell, withDatabricksResults } from './jupyter/dialect.ts';

// Databricks exports a notebook as a Python file, in which comments divide the cells and hold those of other languages.

const FIRST_LINE = '# Databricks notebook source';
const DIVIDER = /^# COMMAND -{10}\s*$/;
const TITLE = /^# DBTITLE \d+,/;
const MAGIC = /^# MAGIC ?/;

export function isDatabricksSource(text: string): boolean {
  return text.startsWith(FIRST_LINE);
}

function cellIn(lines: string[], start: number, end: number): Cell[] {
  while (start < end && (lines[start].trim() === '' || TITLE.test(lines[start]))) start++;
  while (start < end && lines[end - 1].trim() === '') end--;
  if (start === end) return [];
  const own = lines.slice(start, end);
  const text = (MAGIC.test(own[0]) ? own.map((line) => line.replace(MAGIC, '')) : own).join('\n');
  const { header, ...content } = readCodeCell(text, { kind: 'python', isDatabricks: true });
  const written = { text: own.join('\n'), firstSourceLine: start + header.split('\n').length };
  return [{ id: newCellId(), ...content, written }];
}

export function parseDatabricksSource(text: string): Cell[] {
  const lines = text.split(/\r\n?|\n/);
  const dividers = lines.flatMap((line, i) => (i === 0 || DIVIDER.test(line) ? i : []));
  return withDatabricksResults(dividers.flatMap((at, i) => cellIn(lines, at + 1, dividers[i + 1] ?? lines.length)));
}
