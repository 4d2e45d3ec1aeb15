import { expect, onTestFinished, test } from 'vitest';
import { connect, serve, whileAlive } from '../../../../src/engine/core/host/rpc.ts';

function channelServing(methods) {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  serve(port1, methods);
  return connect(port2);
}

test('the other side can call the served methods, and reach nothing through them', async () => {
  const methods = { echo: (value) => value };
  const remote = channelServing(methods);
  const answered = [];
  remote.polluted = true;
  void remote.echo.constructor('return 1').then(() => answered.push('constructor'));
  void remote.hasOwnProperty('echo').then(() => answered.push('inherited'));
  expect(await remote.echo(5)).toBe(5);
  expect(answered).toEqual([]);
  expect(Object.keys(methods)).toEqual(['echo']);
});

test('a call to a thread that dies does not hang', async () => {
  let die;
  const remote = whileAlive(
    channelServing({ wait: () => new Promise(() => {}) }),
    new Promise((resolve) => (die = resolve)),
  );
  const call = remote.wait();
  die();
  expect(await call).toBeUndefined();
});
