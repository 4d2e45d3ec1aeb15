import { describe, expect, test } from 'vitest';
import { isWorthKeeping, thinVersions } from '../../../src/ui/persistence/history.ts';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

describe('the history', () => {
  test('gains a version each minute, and before much is removed', () => {
    const text = `start ${'x'.repeat(40)} end`;
    expect(isWorthKeeping(text, `${text}!`, 0, 1000)).toBe(false);
    expect(isWorthKeeping(text, `${text}!`, 0, MINUTE)).toBe(true);
    expect(isWorthKeeping(text, `start ${'y'.repeat(40)} end`, 0, 1000)).toBe(true);
  });

  test('gains a version before a cell is deleted or emptied, however short', () => {
    const notebook = (...sources) => sources.map((source) => '```ts\n' + source + '\n```\n').join('\n');
    expect(isWorthKeeping(notebook('a', '42'), notebook('a'), 0, 1000)).toBe(true);
    expect(isWorthKeeping(notebook('a', '42'), notebook('a', ''), 0, 1000)).toBe(true);
    expect(isWorthKeeping(notebook('a', '42'), notebook('a', '4'), 0, 1000)).toBe(false);
    expect(isWorthKeeping(notebook('a', ''), notebook('a'), 0, 1000)).toBe(false);
  });

  test('thins with age, and keeps what has a note', () => {
    let history = [{ id: 'first', savedAt: 0, size: 1000, note: 'As published' }];
    let now = 0;
    for (let day = 0; day < 90; day++) {
      for (let minute = 1; minute <= 120; minute += 2) {
        now = day * DAY + minute * MINUTE;
        history = thinVersions([{ id: String(now), savedAt: now, size: 1000 }, ...history], now);
      }
    }
    const aged = (from, to) => history.filter(({ savedAt }) => now - savedAt >= from && now - savedAt < to);
    expect(aged(0, 60 * MINUTE)).toHaveLength(30);
    expect(aged(DAY, 30 * DAY)).toHaveLength(29);
    expect(aged(30 * DAY, 86 * DAY).length).toBeGreaterThanOrEqual(8);
    expect(history.length).toBeLessThan(80);
    expect(history.at(-1).id).toBe('first');
  });

  test('is bounded in number and in size', () => {
    const versions = (count, size) => Array.from({ length: count }, (_, i) => ({ id: String(i), savedAt: -i, size }));
    expect(thinVersions(versions(1000, 1), 0)).toEqual(versions(300, 1));
    expect(thinVersions(versions(30, 5e6), 0)).toEqual(versions(10, 5e6));
  });
});
