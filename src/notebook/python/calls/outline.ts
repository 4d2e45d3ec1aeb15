/** A property, or with `parameters` a method. */
export interface Member {
  doc: string;
  /** A parameter that may be left out has its default, or null if that is no constant. */
  parameters?: ([name: string] | [name: string, fallback: unknown])[];
  /** The keys of the object of options that follows the parameters, if the method takes one. */
  options?: string[];
  /** The name of the class that it gives, or `this`. */
  returns?: string;
}

/** Classes of the API, by name. `tooling/api-outline.ts` reads it from their source, since the build shortens names. */
export type Outline = Record<string, { doc: string; members: Record<string, Member> }>;
