/** The methods of `TableStore` that the driver may call. In local mode, an untrusted notebook can call them too. */
export const STORE_METHODS = [
  'peek',
  'lookUp',
  'open',
  'list',
  'overview',
  'begin',
  'commit',
  'end',
  'drop',
  'configure',
  'repair',
] as const;
export type StoreMethod = (typeof STORE_METHODS)[number];

export interface StoreRequest {
  method: StoreMethod;
  args: unknown[];
}
