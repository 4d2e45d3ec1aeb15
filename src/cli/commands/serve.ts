import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import sirv from 'sirv';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { packagesFolder } from '../../io/packages/node-wheels.ts';
import { HOSTED_FOLDER } from '../../io/packages/wheel-store.ts';
import { securityHeaders } from '../../notebook/trust/policies.ts';
import { integerFlag, type Command } from '../arguments/command.ts';
import { APP_FOLDER } from '../process/installation.ts';
import { whenInterrupted } from '../process/signals.ts';

/** Fixed, because a browser stores notebooks and files by origin, which includes the port. */
const DEFAULT_PORT = 4141;
const LOOPBACK = '127.0.0.1';

/** Any other Host header means DNS rebinding: a site has pointed its own name at loopback. */
const OWN_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i;

const WHEEL_PATH = new RegExp(`^/${HOSTED_FOLDER}(/[\\w.+-]+\\.(?:whl|zip))$`);

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(`${reason}\n`);
}

/** Serves the files in `folder`, and the wheels that the command line has kept, to this machine alone. */
export async function serveApp(folder: string, port: number): Promise<Server> {
  if (!existsSync(join(folder, 'index.html'))) {
    throw new KindlingError(
      `The app is not built: ${folder} has no index.html. Run "npm run build" in Kindling's folder.`,
    );
  }
  // `dev` looks for each file when it is asked for, so that a rebuild needs no restart.
  const sendFile = sirv(folder, { dev: true, etag: true, extensions: ['html'] });
  const sendWheel = sirv(packagesFolder(), { dev: true, etag: true, extensions: [] });
  const server = createServer((request, response) => {
    const { headers, method, url = '/' } = request;
    response.setHeaders(new Headers(securityHeaders(url.split('?')[0])));
    if (!OWN_HOST.test(headers.host ?? '')) return refuse(response, 403, `Open Kindling at ${LOOPBACK} or localhost.`);
    if (method !== 'GET' && method !== 'HEAD')
      return refuse(response.setHeader('Allow', 'GET, HEAD'), 405, 'Read only.');
    // The app asks for no ranges, and sirv throws on a malformed one.
    delete headers.range;
    sendFile(request, response, () => {
      const notFound = (): void => refuse(response, 404, 'Not found.');
      const wheel = WHEEL_PATH.exec(url)?.[1];
      if (wheel) sendWheel(Object.assign(request, { url: wheel }), response, notFound);
      else notFound();
    });
  });
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'EADDRINUSE' ? `is in use, perhaps by Kindling itself` : `cannot be opened (${message})`;
    throw new KindlingError(`Port ${port} ${cause}. Choose another with --port N.`);
  }
  return server;
}

export const serveCommand: Command = {
  description: 'Serves the app to a browser on this machine.',
  operands: [],
  flags: { port: { value: 'N', description: `The port, by default ${DEFAULT_PORT}. With 0, any free one.` } },
  async run(_operands, flags) {
    const server = await serveApp(APP_FOLDER, integerFlag(flags, 'port', 0, 65535) ?? DEFAULT_PORT);
    const interrupted = whenInterrupted();
    console.log(`Kindling is running at http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`);
    console.error('Press Ctrl-C to stop it.');
    await interrupted;
    return 0;
  },
};
