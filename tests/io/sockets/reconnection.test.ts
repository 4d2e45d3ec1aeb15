import { expect, onTestFinished, test } from 'vitest';
import type { WebSocket } from 'ws';
import type { Clock } from '../../../src/engine/core/host/clock.ts';
import { listenInNode } from '../../../src/io/sockets/node-socket.ts';
import { ReconnectingSocket, type ListenToSocket } from '../../../src/io/sockets/reconnection.ts';
import { serveSocket } from '../../support/streams.ts';

const TIMEOUT_MS = 10_000;

/** A feed whose delays pass at once. Each message takes `messageMs` on its clock. */
async function feedFrom(onConnection: (socket: WebSocket) => unknown, messageMs = 0, listen = listenInNode) {
  const server = await serveSocket(onConnection);
  onTestFinished(() => server.close());
  const seen = { messages: [] as string[], notices: [] as string[], delays: [] as number[] };
  const controller = new AbortController();
  const hooks = { onDelay: (wake: () => void) => wake(), timeOut: () => {} };
  const clock: Clock = {
    now: () => seen.messages.length * messageMs,
    after(milliseconds, callback) {
      if (milliseconds === TIMEOUT_MS) hooks.timeOut = callback;
      else queueMicrotask(() => (seen.delays.push(milliseconds), hooks.onDelay(callback)));
      return () => {};
    },
  };
  const listener = {
    receive: (message: unknown) => void seen.messages.push(String(message)),
    notify: (text: string) => void seen.notices.push(text),
    signal: controller.signal,
  };
  const socket = new ReconnectingSocket(listen, new URL(`${server.url}?token=secret`), listener, clock);
  return { ...seen, server, controller, hooks, read: () => socket.read() };
}

function greetAndClose(code?: number) {
  return (socket: WebSocket) => socket.send('hello', () => (code === 1006 ? socket.terminate() : socket.close(code)));
}

test.each([1001, 1006, 1011, 1012, 4000])('close code %i is followed by a new connection', async (code) => {
  const codes = [code, undefined];
  const feed = await feedFrom((socket) => greetAndClose(codes.shift())(socket));
  await feed.read();
  expect(feed.messages).toEqual(['hello', 'hello']);
  expect(feed.notices).toEqual([
    expect.stringContaining(`after 1 message (close code ${code}). Reconnecting. Events may be missing.`),
    expect.stringMatching(/^Reconnected to ws:\/\/127.0.0.1:\d+ after 1 message\.$/),
  ]);
});

test('a server that always greets and closes is given up, after growing delays', async () => {
  const feed = await feedFrom(greetAndClose(1001));
  await expect(feed.read()).rejects.toThrow(/:\d+ was lost after 9 messages, and 8 attempts gave no lasting/);
  expect(feed.delays).toEqual([250, 500, 1000, 2000, 4000, 8000, 15_000, 30_000]);
});

test('connections that last can be lost any number of times', async () => {
  let connections = 0;
  const feed = await feedFrom((socket) => greetAndClose(++connections < 12 ? 1001 : 1000)(socket), 5000);
  await feed.read();
  expect(feed.delays).toEqual(Array(11).fill(250));
});

test('a server that is gone is given up', async () => {
  const feed = await feedFrom(() => feed.server.close());
  await expect(feed.read()).rejects.toThrow('ECONNREFUSED');
  expect(feed.delays).toHaveLength(8);
});

test('a server that no longer answers is given up', async () => {
  let attempts = 0;
  const listen: ListenToSocket = (...args) =>
    attempts++ === 0 ? listenInNode(...args) : new Promise(() => feed.hooks.timeOut());
  const feed = await feedFrom(greetAndClose(1001), 0, listen);
  await expect(feed.read()).rejects.toThrow('the last: no answer');
});

test('a stop during a delay ends the retrying at once', async () => {
  const feed = await feedFrom(greetAndClose(1001));
  feed.hooks.onDelay = () => feed.controller.abort();
  await feed.read();
  expect([feed.messages, feed.delays]).toEqual([['hello'], [250]]);
});
