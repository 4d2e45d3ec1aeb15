// `npm install --global GIT_URL` builds in a temporary clone, by an inner `npm install` that inherits `--global`. That
// puts a link to the clone where the package belongs, so the package is unpacked through it and deleted with the clone.
// This runs between the two installs, and puts a folder back.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: isInnerInstall } = process.env;
const clone = realpathSync('.');

if (prefix && !isInnerInstall && basename(clone).startsWith('git-clone')) {
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(installed) === clone) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
