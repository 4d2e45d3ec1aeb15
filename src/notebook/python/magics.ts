// IPython's additions to Python, as Python with the same line numbers.
import {
  isRestartAfterInstalling,
  isSetUpPython,
  isSetUpShell,
  isSetUpVariable,
  SET_UP_MAGICS,
} from './set-up-lines.ts';
import { countLineBreaks, logicalLines, type LogicalLine } from './tokens.ts';

/**
 * `kernel` code uses `_kindling/magics.py`, as `__magics__`. `plain` code needs only PySpark: it times and captures
 * nothing, shows no help, and leaves out the set-up that is written in Python too.
 */
export type MagicTarget = 'kernel' | 'plain';

export interface Translation {
  code: string;
  /** The set-up that is passed over. */
  passedOver: { line: number; text: string }[];
  /** The lines that cannot run. Their code raises the message when it is reached. */
  refused: { line: number; message: string }[];
}

const SESSION = '__import__("pyspark.sql").sql.SparkSession.builder.getOrCreate()';
const ENVIRONMENT = '__import__("os").environ';
const SHELL_MAGICS = new Set('sh bash shell script system sx ls cat rm cp mv mkdir rmdir'.split(' '));
const OTHER_LANGUAGES: Record<string, string> = { scala: 'Scala', r: 'R', R: 'R' };
const MAX_QUOTED_CHARACTERS = 60;

/** Databricks has one `%` for a magic that takes its whole cell. With a query after it, `%sql` is IPython's. */
const CELL_MAGIC = /^((?:[ \t]*(?:#.*)?\n)*)[ \t]*%(?:%|(?=(?:sh|md|fs|python|scala|r)\s|sql[ \t]*\n))(\w+)(.*)\n?/;

const ADVICE_BY_COMMAND: [RegExp, string][] = [
  [/^(?:wget|curl|gdown|git|kaggle)\b/, 'Fetch the data yourself, and add it to your files.'],
  [/^(?:unzip|gunzip|gzip|tar)\b/, 'spark.read opens a .gz file as it is, and Python has zipfile and tarfile.'],
  [/^(?:head|tail|cat|wc|grep)\b/, 'Read the file with open(name), or with spark.read.text(name).show().'],
  [/^(?:ls|pwd|rm|cp|mv|mkdir|rmdir)\b/, "Use Python's os and shutil, as in os.listdir()."],
];

const ADVICE_BY_MAGIC: Record<string, string> = {
  run: 'Import the file as a module.',
  cd: 'Use os.chdir(folder).',
  fs: "Use Python's os and shutil, as in os.listdir().",
  pwd: 'Use os.getcwd().',
  reset: 'Restart the kernel.',
};

/** JSON's escapes are all Python's too. */
const literal = (text: string): string => JSON.stringify(text);

function excerpt(text: string): string {
  const [first] = text.trim().split('\n');
  return first.length > MAX_QUOTED_CHARACTERS ? `${first.slice(0, MAX_QUOTED_CHARACTERS)}…` : first;
}

/** IPython lets a whole cell be indented, as pasted code often is. */
function unindented(lines: LogicalLine[]): LogicalLine[] {
  const margin = lines.find(({ tokens, isMagic }) => isMagic || tokens.length > 0)?.indent ?? '';
  return lines.map((line) =>
    line.indent.startsWith(margin) ? { ...line, indent: line.indent.slice(margin.length) } : line,
  );
}

class Translator {
  readonly passedOver: Translation['passedOver'] = [];
  readonly refused: Translation['refused'] = [];
  private line = 1;

  constructor(private readonly target: MagicTarget) {}

  /** A cell magic must come before any code. `__rest__` stands for the statements below it. */
  translate(source: string, firstLine = 1): string {
    const [header, above, name, args] = CELL_MAGIC.exec(source) ?? [];
    if (header === undefined) {
      const lines = unindented(logicalLines(source)).map((line) => this.translateLine(line, firstLine));
      return lines.join('\n');
    }
    const line = (this.line = firstLine + countLineBreaks(above));
    const body = source.slice(header.length);
    const wrapper = this.wrapperFor(name, args.trim());
    if (wrapper !== undefined)
      return `${above}${wrapper}${header.endsWith('\n') ? '\n' : ''}${this.translate(body, line + 1)}`;
    return above + this.cellMagic(name, args.trim(), body) + '\n'.repeat(countLineBreaks(source.slice(above.length)));
  }

  private translateLine({ number, indent, text, tokens, isMagic }: LogicalLine, firstLine: number): string {
    this.line = firstLine + number - 1;
    const padding = '\n'.repeat(countLineBreaks(text));
    if (isMagic) return indent + this.magicLine(text.replaceAll('\\\n', ' ').trimEnd()) + padding;
    if (isRestartAfterInstalling(text)) return indent + this.passOver(text);
    if (!isSetUpPython(text) || tokens.some((token) => token.text === ';')) return indent + text;
    const nothing = this.passOver(text);
    // Later lines may read the variable, and setting it here does no harm.
    return indent + (this.target === 'plain' ? nothing + padding : text);
  }

  private magicLine(text: string): string {
    const [, before, helped, after] = /^(\?*)\s*([\p{ID_Continue}.]+)(\?*)$/u.exec(text) ?? [];
    if (helped)
      return this.inKernel(`__magics__.describe(${helped}, ${(before + after).length > 1 ? 'True' : 'False'})`);
    const [, assignment = '', sign, rest] = /^([\w., \t]+=\s*(?=[%!]))?(!+|%*)\s*(.*)$/.exec(text)!;
    if (!sign.startsWith('%')) return assignment ? this.refuseShell(rest) : this.shell(rest, text);
    const [, name, args] = /^(\w*)\s*(.*)$/.exec(rest)!;
    if (sign !== '%') return this.refuse(`%%${name} must be the first line of its cell.`);
    if (SET_UP_MAGICS.has(name)) return this.passOver(text);
    if (name === 'pip' || name === 'conda') return this.shell(rest, text);
    if (SHELL_MAGICS.has(name)) return this.refuseShell(rest);
    if (name === 'sql') return this.sql(assignment, args);
    if (name === 'env' || name === 'set_env') return this.environment(assignment, args, text);
    if (name === 'time') {
      const statement = assignment + (/^[%!]/.test(args) ? this.magicLine(args) : args || 'pass');
      return this.target === 'plain' ? statement : `with __magics__.timer(): ${statement}`;
    }
    if (name === 'timeit' && !assignment) return this.timeit(args, (statement) => statement || 'pass');
    return this.refuseMagic(`%${name}`, ADVICE_BY_MAGIC[name]);
  }

  /** The first line of a cell whose other lines are Python. */
  private wrapperFor(name: string, args: string): string | undefined {
    if (name === 'python') return args;
    if (name === 'time') return this.inKernel('with __magics__.timer(): __rest__');
    if (name === 'timeit') return this.timeit(args, (setUp) => (setUp ? undefined : this.inKernel('__rest__')));
    if (name !== 'capture') return undefined;
    const words = args.split(/\s+/);
    const variable = words.find((word) => /^\w+$/.test(word));
    if (variable && this.target === 'plain') return this.refuse('%%capture into a variable needs a notebook.');
    const kept = ['stdout', 'stderr', 'display'].filter((kind) => words.includes(`--no-${kind}`));
    const call = `__magics__.capture(${kept.map((kind) => `${kind.replace('display', 'outputs')}=False`).join(', ')})`;
    return this.inKernel(`with ${call}${variable ? ` as ${variable}` : ''}: __rest__`);
  }

  private cellMagic(name: string, args: string, body: string): string {
    if (name === 'sql' || name === 'sparksql') {
      const [named = '', variable] = /^(\w+)\s*<</.exec(args) ?? [];
      const query = this.sql(variable ? `${variable} = ` : '', `${args.slice(named.length)}\n${body}`);
      return variable ? `${query}; ${variable}` : query;
    }
    if (name === 'writefile' || name === 'file') return this.writeFile(args, body);
    if (SHELL_MAGICS.has(name)) return this.shell(`${args.startsWith('-') ? '' : args}\n${body}`, `%%${name}`);
    if (Object.hasOwn(OTHER_LANGUAGES, name))
      return this.refuse(`Kindling does not run ${OTHER_LANGUAGES[name]}. Write this cell in Python or SQL.`);
    if (name === 'fs') return this.refuseMagic('%fs', ADVICE_BY_MAGIC.fs);
    const type = { html: 'HTML', HTML: 'HTML', markdown: 'Markdown', md: 'Markdown' }[name];
    if (type)
      return this.inKernel(
        `__import__("IPython.display").display.${type}(${literal(name === 'md' ? `${args}\n${body}` : body)})`,
      );
    return this.refuseMagic(`%%${name}`);
  }

  private sql(assignment: string, text: string): string {
    if (text.trim() !== '') return `${assignment}${SESSION}.sql(${literal(text)})`;
    return this.refuse('%sql needs a query after it. For a whole cell of SQL, begin with %%sql.');
  }

  private environment(assignment: string, args: string, text: string): string {
    const [, name, value] = /^([^=\s]*)(?:(?:\s*=\s*|\s+)(.*))?$/.exec(args)!;
    if (name === '') return `${assignment}{**${ENVIRONMENT}}`;
    const variable = `${ENVIRONMENT}[${literal(name)}]`;
    if (value === undefined) return assignment + variable;
    const nothing = isSetUpVariable(name) && this.passOver(text);
    if (nothing && this.target === 'plain') return nothing;
    // IPython puts the values of Python's variables for `$name` and `{name}`.
    const parts = value.split(/\$\{?([A-Za-z_]\w*)\}?|\{([A-Za-z_]\w*)\}/);
    const pieces = parts.map((part, i) => (i % 3 === 0 ? literal(part) : part && `f"{${part}}"`));
    return `${variable} = ${nothing ? literal(value) : pieces.filter(Boolean).join(' ')}`;
  }

  private timeit(args: string, bodyOf: (statement: string) => string | undefined): string {
    const [options] = /^(?:-[nr]\s*\d+\s*)*/.exec(args)!;
    const statement = args.slice(options.length);
    const body = /^-[a-z]\b\s/.test(statement) ? undefined : bodyOf(statement);
    if (body === undefined) return this.refuse('%timeit takes only the options -n and -r here, and no set-up code.');
    const given = Array.from(options.matchAll(/-([nr])\s*(\d+)/g), ([, letter, count]) => `${letter}=${Number(count)}`);
    return this.target === 'plain' ? body : `for __loop__ in __magics__.timeit(${given.join(', ')}): ${body}`;
  }

  private writeFile(args: string, body: string): string {
    const [, append, , name] = /^(-a\s+|--append\s+)?(['"]?)(.*)\2$/.exec(args)!;
    if (!name) return this.refuse('%%writefile needs the name of a file.');
    const text = body.endsWith('\n') || body === '' ? body : `${body}\n`;
    const opened = `open(${literal(name)}, "${append ? 'a' : 'w'}", encoding="utf-8")`;
    const report = `print(${literal(`${append ? 'Appending to' : 'Writing'} ${name}`)})`;
    return `with ${opened} as __file_written__: __file_written__.write(${literal(text)}); __import__("importlib").invalidate_caches(); ${report}`;
  }

  private shell(command: string, text: string): string {
    return isSetUpShell(command) ? this.passOver(text) : this.refuseShell(command);
  }

  private inKernel(code: string): string {
    return this.target === 'kernel' ? code : 'pass';
  }

  private passOver(text: string): string {
    this.passedOver.push({ line: this.line, text: excerpt(text) });
    return 'pass';
  }

  private refuseShell(command: string): string {
    const advice = ADVICE_BY_COMMAND.find(([pattern]) => pattern.test(command.trim()))?.[1];
    return this.refuse(
      `There is no shell here, so "${excerpt(command)}" cannot run. ${advice ?? 'Write it in Python, or remove it.'}`,
    );
  }

  private refuseMagic(magic: string, advice = 'It has %sql, %time, %timeit, %env, %%capture and %%writefile.'): string {
    return this.refuse(`Kindling does not have the magic ${magic}. ${advice}`);
  }

  private refuse(message: string): string {
    this.refused.push({ line: this.line, message });
    return `raise NotImplementedError(${literal(message)})`;
  }
}

/** Every line keeps its number, and one with no magic is unchanged. No Python is started. */
export function translateMagics(source: string, target: MagicTarget = 'kernel'): Translation {
  const translator = new Translator(target);
  const code = translator.translate(source);
  return { code, passedOver: translator.passedOver, refused: translator.refused };
}
