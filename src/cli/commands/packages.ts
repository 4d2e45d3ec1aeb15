import { formatBytes } from '../../engine/core/common/format.ts';
import { parseUrl } from '../../engine/core/host/download.ts';
import { nodeWheels, PACKAGES_VARIABLE, packagesFolder } from '../../io/packages/node-wheels.ts';
import { PackageLoader } from '../../io/packages/package-loader.ts';
import { HOSTED_FOLDER } from '../../io/packages/wheel-store.ts';
import type { Command } from '../arguments/command.ts';
import { WORKERS_FOLDER } from '../process/installation.ts';

export const packagesCommand: Command = {
  description: "Downloads Python's packages, such as pandas,matplotlib, with all that they need.",
  operands: ['NAME,NAME'],
  flags: {
    to: {
      value: 'DIR',
      description: `Where they go, such as ${HOSTED_FOLDER} in a hosted app. By default ${PACKAGES_VARIABLE}, or your cache, where run and serve find them.`,
    },
    from: { value: 'URL', description: "A copy of Pyodide's distribution. By default Pyodide's own, on jsDelivr." },
  },
  async run([names], { to, from }) {
    const folder = to?.toString() ?? packagesFolder();
    const site = from === undefined ? undefined : parseUrl(String(from).replace(/\/?$/, '/')).href;
    const loader = new PackageLoader(nodeWheels(WORKERS_FOLDER, { folder, mayDownload: true }), site);
    const listed = new Set<string>();
    for (const wanted of names.split(',')) {
      for (const { name, content } of await loader.load(wanted.trim())) {
        if (!listed.has(name)) console.log(`${name} (${formatBytes(content.size)})`);
        listed.add(name);
      }
    }
    console.error(`They are in ${folder}.`);
    return 0;
  },
};
