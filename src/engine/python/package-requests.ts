// What `_kindling/packages.py` asks of the service in `io/packages`. Each answer is bytes.

export const PACKAGE_SERVICE = 'packages';

export type PackageRequest =
  /** Gives `FoundPackage`, as JSON. */
  | { module: string }
  /** Gives the next part of a wheel that was found. */
  | { wheel: string; offset: number };

/** Empty if no package has the module. */
export interface FoundPackage {
  /** The package's own comes last, after those that it depends on. */
  wheels?: { name: string; bytes: number }[];
  /** Why the package could not be had. */
  failure?: string;
}

/** The service's method for kernels. */
export interface PackageCalls {
  askForPackage(request: PackageRequest): Uint8Array;
}
