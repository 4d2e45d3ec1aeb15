import type { PackageCalls, PackageRequest } from '../../../engine/python/package-requests.ts';
import type { CallContext } from './context.ts';

export function packageCalls({ session }: CallContext): object {
  return { ask: (request: PackageRequest) => session.engine.service<PackageCalls>().askForPackage(request) };
}
