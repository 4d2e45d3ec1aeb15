import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from '../../browser/support/static-server.ts';
import { findOnPath, TIMEOUT_MS, WINDOW, type Browser, type LaunchOptions } from './browser.ts';

export const hasWebKit = ['WebKitWebDriver', 'Xvfb'].every((name) => findOnPath(name));

export interface WebKitOptions extends LaunchOptions {
  /** Safari gives an isolated page `SharedArrayBuffer`. WebKitGTK does so only when it is asked to. */
  sharesMemory: boolean;
}

async function freePort(): Promise<string> {
  const server = await listen(() => {});
  await server.stop();
  return new URL(server.url).port;
}

/** Ends a process that leads a group, and the processes that it started. */
async function endGroup(leader: ChildProcess): Promise<void> {
  if (leader.exitCode !== null || leader.signalCode !== null) return;
  process.kill(-leader.pid!);
  await once(leader, 'exit');
}

/** Starts WebKitGTK's MiniBrowser on a display of its own, and drives it over WebDriver. */
export async function launchWebKit({ proxy, sharesMemory }: WebKitOptions): Promise<Browser> {
  const home = mkdtempSync(join(tmpdir(), 'kindling-webkit-'));
  const screen = `${WINDOW.width}x${WINDOW.height}x24`;
  const display = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', screen], {
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });
  const [displayNumber] = (await once(display.stdout, 'data')) as [Buffer];
  const port = await freePort();
  const driver = spawn('WebKitWebDriver', ['--host=127.0.0.1', `--port=${port}`], {
    env: {
      PATH: process.env.PATH,
      HOME: home,
      LANG: 'C.UTF-8',
      DISPLAY: `:${String(displayNumber).trim()}`,
      NO_AT_BRIDGE: '1',
      ...(sharesMemory && { JSC_useSharedArrayBuffer: '1' }),
    },
    stdio: 'ignore',
    detached: true,
  });

  async function send(path: string, body?: object): Promise<unknown> {
    const request = body && { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(`http://127.0.0.1:${port}/${path}`, request);
    const { value } = (await response.json()) as { value: unknown };
    if (!response.ok) throw new Error(`WebDriver refused ${path}: ${JSON.stringify(value)}`);
    return value;
  }

  async function close(): Promise<void> {
    await endGroup(driver);
    await endGroup(display);
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    while (driver.exitCode === null && !(await send('status').catch(() => false))) await sleep(50);
    const alwaysMatch = {
      pageLoadStrategy: 'none',
      timeouts: { script: TIMEOUT_MS },
      proxy: { proxyType: 'manual', httpProxy: proxy, sslProxy: proxy, noProxy: ['127.0.0.1'] },
      'webkitgtk:browserOptions': { args: ['--automation', `--geometry=${WINDOW.width}x${WINDOW.height}`] },
    };
    const { sessionId } = (await send('session', { capabilities: { alwaysMatch } })) as { sessionId: string };
    const session = `session/${sessionId}`;
    return {
      goto: (url) => send(`${session}/url`, { url }),
      evaluate: (expression) => send(`${session}/execute/sync`, { script: `return ${expression}`, args: [] }),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
