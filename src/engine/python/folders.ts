import pyodide from 'pyodide/package.json' with { type: 'json' };

export const PYODIDE_VERSION: string = pyodide.version;

/** In a build. Only a notebook with Python loads any of it. */
export const PYTHON_FOLDER = 'assets/python/';

/** In `PYTHON_FOLDER`. */
export const PYODIDE_FOLDER = `pyodide-${PYODIDE_VERSION}/`;

/** In a build: Pyodide's list of its packages, with their hashes. */
export const LOCK_FILE = `${PYTHON_FOLDER}${PYODIDE_FOLDER}pyodide-lock.json`;
