import type { Service } from '../../engine/core/cluster/service.ts';
import type { Reachable } from '../../engine/core/host/rpc.ts';
import type { PackageCalls, PackageRequest } from '../../engine/python/package-requests.ts';
import type { PackageLoader } from './package-loader.ts';

/** Fetches Python's packages on the main thread, since no worker may reach the network or storage. */
export function packageService(openLoader: () => Promise<PackageLoader>): Service {
  const answer = async (request: unknown): Promise<Uint8Array> =>
    (await openLoader()).answer(request as PackageRequest);
  return { connectKernel: (): Reachable<PackageCalls> => ({ askForPackage: answer }), answerDriver: answer };
}
