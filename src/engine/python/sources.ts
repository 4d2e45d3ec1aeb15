const FOLDER = '../../python/';

const files = import.meta.glob<string>('../../python/**/*.py', { query: '?raw', import: 'default', eager: true });

/** The text of each file in `src/python`, by its path there. */
export const SOURCES = new Map(Object.entries(files).map(([path, text]) => [path.slice(FOLDER.length), text]));
