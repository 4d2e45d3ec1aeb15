import { readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';

/** Makes the folder another build, as a host sees it: the scripts and Python's library have new names, and the old ones are gone. */
export async function release(folder: string): Promise<void> {
  const scripts = (await readdir(`${folder}/assets`)).filter((name) => name.endsWith('.js'));
  const renamed = new RegExp(`(${scripts.map((name) => name.slice(0, -'.js'.length)).join('|')})(?=\\.js)`, 'g');
  const library = (await readdir(`${folder}/assets/python`)).find((name) => name.startsWith('library-'))!;
  await rename(`${folder}/assets/python/${library}`, `${folder}/assets/python/next-${library}`);
  const files = (await readdir(folder, { recursive: true })).filter((path) => /\.(js|html)$/.test(path));
  for (const path of files) {
    const text = await readFile(`${folder}/${path}`, 'utf8');
    await rm(`${folder}/${path}`);
    const next = text
      .replaceAll(library, `next-${library}`)
      .replace(renamed, '$1-next')
      .replace(/(?<="revision":")\w+(?=","url":"index.html")/, 'next');
    await writeFile(`${folder}/${path.replace(renamed, '$1-next')}`, next);
  }
}
