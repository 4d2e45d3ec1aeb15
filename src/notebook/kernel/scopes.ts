import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { UdfDefinition } from '../../engine/sql/syntax/ast.ts';
import { Binding } from '../typescript/bindings.ts';
import type { CellNames } from '../typescript/compile.ts';
import { CellMap } from './cell-map.ts';
import { Contents } from './contents.ts';
import { addedGlobals, mayBeAddedGlobal } from './globals.ts';
import { resources, type Effects } from './protocol.ts';
import { Reach, type Holder } from './reach.ts';

const UNSET = Symbol('unset');

/** A top-level variable, which the cells below its own may assign to. */
class Variable implements Holder {
  /** The value when it was last read here. `setter` is the scope that assigned that value. */
  seen: unknown = UNSET;
  setter: Scope;
  readonly resource;

  constructor(
    readonly owner: Scope,
    readonly name: string,
    readonly binding: Binding,
  ) {
    this.setter = owner;
    this.resource = resources.variable(owner.id, name);
  }

  get contents(): Contents | undefined {
    return this.setter.contents.get(this);
  }

  /** If the value has changed, records it as the value that `scope` leaves. */
  noteChange(scope: Scope): void {
    const value = valueOf(this.binding);
    if (Object.is(value, this.seen)) return;
    this.seen = value;
    this.setter = scope;
    scope.values.set(this, value);
    if (!this.contents) scope.contents.set(this, new Contents(resources.contents(scope.id, this.resource)));
    this.contents!.add(value);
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

/** What one run of a cell leaves for the cells below. */
class Scope {
  readonly variables: Variable[] = [];
  /** The values at the end of the run: of its own variables, and of those from above that it assigned to. */
  readonly values = new Map<Variable, unknown>();
  readonly contents = new Map<Variable, Contents>();
  /** The variable that each name in the cell's text stands for. */
  readonly named = new Map<string, Variable>();
  readonly views: CellMap<Plan>;
  readonly functions: CellMap<UdfDefinition>;
  readonly settings: CellMap<string>;

  constructor(
    readonly id: string,
    above: Scope[],
  ) {
    this.views = new CellMap(
      resources.view,
      above.map(({ views }) => views),
    );
    this.functions = new CellMap(
      resources.function,
      above.map(({ functions }) => functions),
    );
    this.settings = new CellMap(
      resources.setting,
      above.map(({ settings }) => settings),
    );
  }
}

/** The scope of a run that is in progress. */
export interface OpenScope {
  visible: Map<string, Binding>;
  /** The cell that declares each variable among `visible`. */
  declarers: Map<string, string>;
  views: Map<string, Plan>;
  functions: Map<string, UdfDefinition>;
  settings: Map<string, string>;
  /** Call it before the cell's code runs, to watch all that its names lead to. */
  watch(names: CellNames, onlyShows: boolean): void;
  define(definitions: Map<string, Binding>): void;
  /** Call it when the run has ended. */
  close(): Effects;
}

/**
 * The variables and views of every cell that has run. A cell finds each as the nearest cell above left it, so running
 * `count += 1` twice gives what running the notebook from the top would. Changes inside objects are only reported.
 */
export class Scopes {
  private readonly byCell = new Map<string, Scope>();
  /** Above the first cell. */
  private readonly top = new Scope('', []);
  private readonly globals = new Variable(this.top, 'globalThis', addedGlobals());

  constructor(private readonly builtIn: Map<string, Binding>) {
    this.globals.noteChange(this.top);
  }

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
    const forgotten = this.byCell.get(id);
    if (!forgotten) return;
    this.byCell.delete(id);
    for (const contents of forgotten.contents.values()) contents.release();
    for (const scope of this.byCell.values()) {
      for (const variable of forgotten.variables) {
        scope.values.delete(variable);
        scope.contents.get(variable)?.release();
        scope.contents.delete(variable);
      }
    }
  }

  open(id: string, aboveIds: string[]): OpenScope {
    // A timer or a promise may have assigned since the last run ended.
    for (const variable of this.allVariables()) if (variable.setter !== this.top) variable.noteChange(variable.setter);
    this.forget(id);
    const above = [this.top, ...aboveIds.flatMap((other) => this.byCell.get(other) ?? [])];
    const lastSetters = new Map(above.flatMap((other) => [...other.values.keys()].map((key) => [key, other] as const)));
    for (const [variable, setter] of lastSetters) variable.restore(setter);

    const nearest = new Map(above.flatMap((other) => other.variables.map((variable) => [variable.name, variable])));
    const visible = new Map(this.builtIn);
    for (const [name, { seen, binding }] of nearest) visible.set(name, seen === UNSET ? unfinished(name) : binding);
    const scope = new Scope(id, above);
    this.byCell.set(id, scope);
    let names: CellNames = { defines: [], reads: [], assigns: [] };
    const reach = new Reach(
      (cell, name) => this.byCell.get(cell)?.named.get(name),
      above.flatMap((other) => [...other.contents.values()]),
    );
    return {
      visible,
      declarers: new Map(Array.from(nearest, ([name, { owner }]) => [name, owner.id])),
      views: scope.views,
      functions: scope.functions,
      settings: scope.settings,
      watch: (used, onlyShows) => {
        names = used;
        for (const name of used.reads) {
          const variable = nearest.get(name) ?? (!visible.has(name) && mayBeAddedGlobal(name) && this.globals);
          if (variable) scope.named.set(name, variable);
        }
        reach.begin([...scope.named.values()], onlyShows);
      },
      define(definitions) {
        for (const [name, binding] of definitions) {
          const variable = new Variable(scope, name, binding);
          scope.variables.push(variable);
          scope.named.set(name, variable);
        }
      },
      close: () => this.close(scope, names, reach),
    };
  }

  private close(scope: Scope, names: CellNames, reach: Reach): Effects {
    for (const variable of this.allVariables()) variable.noteChange(scope);
    const { reads, writes, links } = reach.end([...scope.values.keys()]);
    const assigned = names.assigns.filter((name) => scope.named.has(name) && scope.named.get(name) !== this.globals);
    const written = [...names.defines, ...assigned];
    const nameLinks = written.flatMap((name) => {
      const variable = scope.named.get(name);
      return variable
        ? { resource: resources.name(name), reaches: [variable.resource], exposes: [], isActive: false }
        : [];
    });
    const maps = [scope.views, scope.functions, scope.settings];
    return {
      reads: [...names.reads.map(resources.name), ...reads, ...maps.flatMap((map) => [...map.reads])],
      writes: [...written.map(resources.name), ...writes, ...maps.flatMap((map) => map.writes)],
      links: [...nameLinks, ...links],
    };
  }

  private allVariables(): Variable[] {
    return [...[...this.byCell.values()].flatMap((scope) => scope.variables), this.globals];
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
