import { createHash } from 'node:crypto';
import { build, type Plugin, type Rolldown } from 'vite';
import { NO_TIMINGS } from './build-progress.ts';
import { bundledLicenses, type BundledLicenses } from './licenses/plugin.ts';
import { virtualModule } from './virtual-module.ts';

/**
 * Makes `virtual:report-viewer` give the script, the styles with their fonts, and the licences that every HTML report
 * holds. The outer build ships all that too, so the packages are also added to its `licenses`.
 */
export function reportViewer(licenses: BundledLicenses): Plugin {
  return virtualModule('report-viewer', () => buildViewer(licenses));
}

async function buildViewer(outerLicenses: BundledLicenses): Promise<Record<string, string>> {
  const [{ output }] = (await build({
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    plugins: [bundledLicenses().write, outerLicenses.collect()],
    // The outer build may be a test's or the development server's.
    define: { 'process.env.NODE_ENV': '"production"' },
    oxc: { jsx: { development: false } },
    build: {
      write: false,
      target: 'es2023',
      lib: { entry: 'src/ui/report/main.tsx', formats: ['es'] },
      rolldownOptions: {
        // The icons' "use client" means something only to a React server.
        checks: { ...NO_TIMINGS, moduleLevelDirective: false },
        output: { codeSplitting: false, minify: true },
      },
    },
  })) as Rolldown.RolldownOutput[];
  const asset = (ending: string): string =>
    Buffer.from((output.find(({ fileName }) => fileName.endsWith(ending)) as Rolldown.OutputAsset).source).toString();
  // These would end the script's element, or change where it ends.
  const script = output[0].code.replace(/<(?=\/script|!--)/gi, '\\x3C');
  const scriptHash = createHash('sha256').update(script).digest('base64');
  return { script, scriptHash, style: asset('.css'), licenses: asset('licenses.txt').trimStart() };
}
