import { defineConfig } from '@playwright/test';
import { CHROMIUM_ARGUMENTS, findChromium } from './tooling/chromium.ts';

/** A name for the tests' own server that the browser does not trust as it trusts localhost. */
const PLAIN_HTTP_HOST = '--host-resolver-rules=MAP classroom.test 127.0.0.1';

/** Chromium heeds only the last such list, so this repeats what matters of Playwright's. */
const DISABLED_FEATURES = [
  'AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding,Translate',
  'HttpsUpgrades,HttpsFirstBalancedModeAutoEnable',
  // These would go to the network.
  'AimEnabled,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch',
  // Pages of the browser's own, which would cost every test a second.
  'InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup',
];

/** `npm test` runs these. It leaves the rest to `npm run test:reference`, to stay under five minutes. */
const QUICK_JOURNEYS = '{files,kernel,newcomer,notebook,outputs,saving,trust}.spec.ts';

/** Tests of the production build: run `npm run build:app` first, or `npm run test:browser` for both. */
export default defineConfig({
  testDir: 'tests/browser',
  projects: [
    { name: 'quick', testMatch: QUICK_JOURNEYS },
    { name: 'long', testMatch: '*.spec.ts', testIgnore: QUICK_JOURNEYS },
    // This writes fixtures: see tests/fixtures/releases/README.md.
    ...(process.env.RECORD_RELEASE ? [{ name: 'record', testMatch: 'record-release.ts' }] : []),
  ],
  // Each test starts a cluster of its own, but one test alone leaves a core idle much of the time.
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1280, height: 800 },
    // A first visit loads the page twice and copies the whole app. The tests that are about that allow it.
    serviceWorkers: 'block',
    launchOptions: {
      executablePath: findChromium(),
      args: [...CHROMIUM_ARGUMENTS, PLAIN_HTTP_HOST, `--disable-features=${DISABLED_FEATURES.join()}`],
    },
  },
});
