import { expect, test } from 'vitest';
import { useNotebook } from '../support/notebook.ts';

const notebook = useNotebook();

async function run(python: string) {
  const [{ text }] = await notebook.run({ python: `from _kindling import bridge, handles\n${python}` });
  return text;
}

test('Python waits for an action, whose plan carries its line', async () => {
  const text = await run(
    [
      `count = bridge.call_on(bridge.call('spark.range', 7), 'count')`,
      `count, bridge.call('spark.jobs')[-1]['site']['line']`,
    ].join('\n'),
  );
  expect(text).toBe('(7, 2)');
});

test('a callback runs inside the call that passed it, and values cross unchanged, also if they are long', async () => {
  const text = await run(
    [
      `values = [None, 2**70, -0.0, float('inf'), 1e300, 'é😀', {'handle': 1}, {1: [b'ab']}, b'x' * 3_000_000]`,
      `frame = bridge.call('spark.range', 1)`,
      `repr(bridge.call_on(frame, 'transform', handles.Callback(lambda _: values))) == repr(values)`,
    ].join('\n'),
  );
  expect(text).toBe('True');
});
