import { setImmediate as settle } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { MAX_MISSED_HEARTBEATS, watchExecutors } from '../../../../src/engine/core/cluster/heartbeats.ts';

test('a silent idle executor is replaced; one that answers, or is in a long task, is not', async () => {
  const silent = { heartbeat: () => new Promise(() => {}) };
  const executors = [
    { id: 1, remote: { heartbeat: async () => 123 } },
    { id: 2, remote: silent },
    { id: 3, remote: silent },
  ];
  const killed = [];
  const speeds = [];
  let beat;
  watchExecutors(
    { executors, kill: async (id) => void killed.push(id) },
    { isWorking: (id) => id === 2, noteHeartbeat: (id, speed) => void speeds.push([id, speed]) },
    { after: (_delay, callback) => ((beat = callback), () => {}) },
  );
  for (let beats = 0; beats <= MAX_MISSED_HEARTBEATS; beats++) {
    expect(killed).toEqual([]);
    beat();
    await settle();
  }
  expect(killed).toEqual([3]);
  expect(speeds).toEqual(Array.from({ length: MAX_MISSED_HEARTBEATS + 1 }, () => [1, 123]));
});
