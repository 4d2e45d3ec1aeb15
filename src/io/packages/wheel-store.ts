import type { Lockfile } from 'pyodide';

/** Beside the app's `index.html`, for the wheels that its host provides. */
export const HOSTED_FOLDER = 'python-packages';

/** One file of Pyodide's distribution. */
export interface Wheel {
  /** The file's name. */
  name: string;
  url: URL;
  sha256: string;
}

/** Where a host looks for wheels. Nothing that it gives is trusted before its hash has been checked. */
export interface WheelStore {
  readLockFile(): Promise<Lockfile>;
  readKept(wheel: Wheel): Promise<Blob | undefined>;
  readHosted(wheel: Wheel): Promise<Blob | undefined>;
  keep(wheel: Wheel, content: Blob): Promise<void>;
  /** Rejects, saying what to do, unless the user agrees to a download for the package of this name. */
  requireConsent(url: URL, name: string): Promise<void>;
}
