import { launch } from 'puppeteer-core';
import { findOnPath, TIMEOUT_MS, WINDOW, type Browser, type LaunchOptions } from './browser.ts';

export const firefoxPath = process.env.FIREFOX_PATH ?? findOnPath('firefox-esr', 'firefox');

/** Keep the browser itself off the network. */
const PREFERENCES = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.proxy.allow_bypass': false,
  'network.proxy.failover_direct': false,
  'dom.security.https_first': false,
  'app.normandy.enabled': false,
  'dom.push.enabled': false,
  'toolkit.telemetry.enabled': false,
};

export async function launchFirefox({ proxy }: LaunchOptions): Promise<Browser> {
  const [host, port] = proxy.split(':');
  const browser = await launch({
    browser: 'firefox',
    executablePath: firefoxPath,
    extraPrefsFirefox: {
      ...PREFERENCES,
      'network.proxy.type': 1,
      'network.proxy.http': host,
      'network.proxy.http_port': Number(port),
      'network.proxy.ssl': host,
      'network.proxy.ssl_port': Number(port),
    },
    defaultViewport: WINDOW,
    timeout: TIMEOUT_MS,
  });
  const page = await browser.newPage();
  return {
    // A first visit reloads itself, and that may interrupt a navigation which the protocol is waiting for.
    goto: (url) => page.evaluate((address) => void setTimeout(() => location.assign(address)), url),
    evaluate: (expression) => page.evaluate(expression),
    close: () => browser.close(),
  };
}
