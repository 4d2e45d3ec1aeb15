import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { WebSocketServer, type WebSocket } from 'ws';
import type { StartOptions } from '../../src/engine/streaming/query/stream-execution.ts';
import type { Stream } from '../../src/api/streaming/stream.ts';

/** Starts the stream, and gathers each batch that comes out of it. */
export function gather<T>(stream: Stream<T>, options?: StartOptions) {
  const batches: T[][] = [];
  const query = stream.foreachBatch(async (batch) => batches.push(await batch.collect())).start(options);
  return { query, batches, all: () => query.awaitTermination().then(() => batches.flat()) };
}

/** A WebSocket server on loopback. */
export async function serveSocket(onConnection: (socket: WebSocket) => unknown) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', onConnection);
  await once(server, 'listening');
  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}/events`,
    clients: server.clients,
    close() {
      for (const client of server.clients) client.terminate();
      server.close();
    },
  };
}
