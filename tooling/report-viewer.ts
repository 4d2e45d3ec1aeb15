import { createHash } from 'node:crypto';
import { build, type Plugin, type Rolldown } from 'vite';
import { bundledLicenses } from './licenses.ts';
import { virtualModule } from './virtual-module.ts';

/** Makes `virtual:report-viewer` give the script and the styles, fonts included, that every HTML report holds. */
export function reportViewer(): Plugin {
  return virtualModule('report-viewer', buildViewer);
}

async function buildViewer(): Promise<Record<string, string>> {
  const [{ output }] = (await build({
    configFile: false,
    publicDir: false,
    logLevel: 'error',
    plugins: [bundledLicenses().write],
    // The outer build may be a test's or the development server's.
    define: { 'process.env.NODE_ENV': '"production"' },
    oxc: { jsx: { development: false } },
    build: {
      write: false,
      target: 'es2023',
      lib: { entry: 'src/ui/report/main.tsx', formats: ['es'] },
      rolldownOptions: { output: { codeSplitting: false, minify: true } },
    },
  })) as Rolldown.RolldownOutput[];
  const asset = (ending: string): string =>
    Buffer.from((output.find(({ fileName }) => fileName.endsWith(ending)) as Rolldown.OutputAsset).source).toString();
  // These would end the script's element, or change where it ends.
  const script = output[0].code.replace(/<(?=\/script|!--)/gi, '\\x3C');
  const scriptHash = createHash('sha256').update(script).digest('base64');
  return { script, scriptHash, style: asset('.css'), licenses: asset('licenses.txt') };
}
