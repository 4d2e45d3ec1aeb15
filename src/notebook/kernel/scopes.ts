import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import { Binding } from '../typescript/bindings.ts';
import type { CellNames } from '../typescript/compile.ts';
import { resources, type Access, type Resource } from './protocol.ts';

const UNSET = Symbol('unset');

/** A top-level variable, which the cells below its own may assign to. */
class Variable {
  /** The value when it was last read here. `setter` is the scope that assigned that value. */
  seen: unknown = UNSET;
  setter: Scope;

  constructor(
    readonly owner: Scope,
    readonly name: string,
    readonly binding: Binding,
  ) {
    this.setter = owner;
  }

  get resource(): Resource {
    return resources.variable(this.owner.id, this.name);
  }

  /** If the value has changed, records it as the value that `scope` leaves. */
  noteChange(scope: Scope): void {
    const value = valueOf(this.binding);
    if (Object.is(value, this.seen)) return;
    this.seen = value;
    this.setter = scope;
    scope.values.set(this, value);
  }

  restore(scope: Scope): void {
    const value = scope.values.get(this);
    if (!Object.is(value, this.seen)) this.binding.value = this.seen = value;
    this.setter = scope;
  }
}

function valueOf(binding: Binding): unknown {
  try {
    return binding.value;
  } catch {
    return UNSET;
  }
}

/** The temporary views as one cell sees them: those from above, with its own changes. It records the reads. */
class CellViews extends Map<string, Plan> {
  readonly namesRead = new Set<string>();
  /** Undefined for a view that was dropped. */
  readonly changes = new Map<string, Plan | undefined>();

  constructor(above: CellViews[]) {
    super();
    for (const [name, plan] of above.flatMap((views) => [...views.changes])) {
      if (plan) super.set(name, plan);
      else super.delete(name);
    }
  }

  override get(name: string): Plan | undefined {
    if (!this.changes.has(name)) this.namesRead.add(name);
    return super.get(name);
  }

  override has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  override set(name: string, plan: Plan): this {
    this.changes.set(name, plan);
    return super.set(name, plan);
  }

  override delete(name: string): boolean {
    this.changes.set(name, undefined);
    return super.delete(name);
  }
}

/** What one run of a cell leaves for the cells below. */
class Scope {
  readonly variables: Variable[] = [];
  /** The values at the end of the run: of its own variables, and of those from above that it assigned to. */
  readonly values = new Map<Variable, unknown>();
  /** The variables that its functions could read, if a later cell calls them. */
  readonly reachable = new Set<Resource>();

  constructor(
    readonly id: string,
    readonly views: CellViews,
  ) {}
}

/** The scope of a run that is in progress. */
export interface OpenScope {
  visible: Map<string, Binding>;
  views: CellViews;
  define(definitions: Map<string, Binding>): void;
  /** Call it when the run has ended. `names.assigns` may also name objects that the cell changes. */
  close(names: CellNames): Access;
}

/**
 * The variables and views of every cell that has run. A cell finds each as the nearest cell above left it, so running
 * `count += 1` twice gives what running the notebook from the top would.
 */
export class Scopes {
  private readonly byCell = new Map<string, Scope>();

  constructor(private readonly builtIn: Map<string, Binding>) {}

  /** What each cell left in its variables and views, from the cell that ran first. */
  contents(): { variables: [string, unknown][]; views: [string, Plan][] } {
    const scopes = [...this.byCell.values()];
    return {
      variables: scopes.flatMap(({ values }) =>
        Array.from(values, ([{ name }, value]): [string, unknown] => [name, value]),
      ),
      views: scopes.flatMap(({ views }) => [...views]),
    };
  }

  forget(id: string): void {
    const variables = this.byCell.get(id)?.variables ?? [];
    this.byCell.delete(id);
    for (const scope of this.byCell.values()) for (const variable of variables) scope.values.delete(variable);
  }

  /** With `watchesContents`, the run also counts as changing every object whose contents differ after it. */
  open(id: string, aboveIds: string[], { watchesContents = false } = {}): OpenScope {
    // A timer or a promise may have assigned since the last run ended.
    for (const variable of this.allVariables()) variable.noteChange(variable.setter);
    this.forget(id);
    const above = aboveIds.flatMap((other) => this.byCell.get(other) ?? []);
    const lastSetters = new Map(above.flatMap((other) => [...other.values.keys()].map((key) => [key, other] as const)));
    for (const [variable, setter] of lastSetters) variable.restore(setter);

    const nearest = new Map(above.flatMap((other) => other.variables.map((variable) => [variable.name, variable])));
    const visible = new Map(this.builtIn);
    for (const [name, { seen, binding }] of nearest) visible.set(name, seen === UNSET ? unfinished(name) : binding);
    const scope = new Scope(id, new CellViews(above.map((other) => other.views)));
    this.byCell.set(id, scope);
    const watched = watchesContents ? [...nearest.values()] : [];
    const watches = watched.map(({ name, seen }) => ({ name, hasChanged: watchContents(seen) }));
    return {
      visible,
      views: scope.views,
      define(definitions) {
        for (const [name, binding] of definitions) scope.variables.push(new Variable(scope, name, binding));
      },
      close: (names) => {
        const changed = watches.filter(({ hasChanged }) => hasChanged()).map(({ name }) => name);
        return this.close(scope, { ...names, assigns: [...names.assigns, ...changed] }, nearest);
      },
    };
  }

  private close(scope: Scope, names: CellNames, nearest: Map<string, Variable>): Access {
    for (const variable of this.allVariables()) variable.noteChange(scope);
    const assigned = [...scope.values.keys()].filter(({ owner }) => owner !== scope);
    const used = names.reads.flatMap((name) => nearest.get(name) ?? []);
    for (const { owner, resource, seen } of used) {
      scope.reachable.add(resource);
      if (Object(seen) === seen) for (const other of owner.reachable) scope.reachable.add(other);
    }
    const variablesRead = [...scope.reachable];
    for (const { resource } of scope.variables) scope.reachable.add(resource);
    const changed = names.assigns.flatMap((name) => nearest.get(name) ?? []);
    return {
      reads: [...names.reads.map(resources.name), ...variablesRead, ...[...scope.views.namesRead].map(resources.view)],
      writes: [
        ...[...names.defines, ...changed.map(({ name }) => name)].map(resources.name),
        ...[...assigned, ...changed].map(({ resource }) => resource),
        ...[...scope.views.changes.keys()].map(resources.view),
      ],
    };
  }

  private allVariables(): Variable[] {
    return [...this.byCell.values()].flatMap((scope) => scope.variables);
  }
}

function unfinished(name: string): Binding {
  const refuse = (): never => {
    throw new KindlingError(
      `"${name}" has no value, because the cell that defines it failed or was stopped first. Run that cell to its end.`,
    );
  };
  return new Binding(refuse, refuse);
}

const MAX_PARTS = 2000;

function partsOf(value: unknown, maxParts: number): unknown[] {
  if (Array.isArray(value)) return [value.length, ...value.slice(0, maxParts)];
  if (value instanceof Map || value instanceof Set) return [value.size, ...value.values().take(maxParts)];
  if (!isPlainObject(value)) return [];
  const keys = Object.keys(value);
  // A getter is the user's code, and is not run.
  return [keys.length, ...keys.slice(0, maxParts).map((key) => Object.getOwnPropertyDescriptor(value, key)?.value)];
}

/** The outermost parts of nested arrays, maps, sets and plain objects. */
function contentsOf(value: unknown): unknown[] {
  const parts = [value];
  for (let i = 0; i < parts.length && parts.length < MAX_PARTS; i++) {
    parts.push(...partsOf(parts[i], MAX_PARTS - parts.length));
  }
  return parts;
}

/** Returns a test of whether the value has changed since, which finds mutations through an alias or a helper too. */
function watchContents(value: unknown): () => boolean {
  const before = contentsOf(value);
  return () => contentsOf(value).some((part, i) => !Object.is(part, before[i]));
}
