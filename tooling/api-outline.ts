import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseSync, type ESTree, type Plugin } from 'vite';
import type { Member, Outline } from '../src/notebook/python/calls/outline.ts';
import { virtualModule } from './virtual-module.ts';

/** The classes and namespaces that Python's module `kindling` wraps, by their files in `src/api`. */
const WRAPPED = {
  'graph/graph-factory.ts': ['GraphFactory'],
  'graph/graph.ts': ['Graph'],
  'graph/sample-report.ts': ['SampleReport'],
  'graph/views/teaching.ts': ['TeachingView'],
  'graph/views/view.ts': ['GraphView'],
  'read/reader.ts': ['DataFrameReader'],
  'recommend/als.ts': ['ALS'],
  'recommend/load.ts': ['Loader'],
  'recommend/model.ts': ['RecommenderModel', 'FactorModel', 'ChosenModel'],
  'recommend/realtime.ts': ['RealtimeRecommender'],
  'recommend/recommender.ts': ['Recommender'],
  'recommend/svd-plus-plus.ts': ['SVDPlusPlus'],
  'recommend/user-view.ts': ['UserView'],
  'spark.ts': ['SparkSession', 'Cluster'],
  'storage/storage.ts': ['TableStorage'],
  'tuning/forecast-result.ts': ['Forecast'],
  'tuning/study.ts': ['Study'],
  'write/graph-writer.ts': ['GraphWriter'],
};

type Callable = Pick<ESTree.Function, 'params' | 'returnType'>;
type Members = [name: string, member: Member][];

/** Reads only syntax, since asking the compiler would add seconds to each build. */
class Source {
  private readonly text: string;
  private readonly parsed: ReturnType<typeof parseSync>;

  constructor(private readonly path: string) {
    this.text = readFileSync(path, 'utf8');
    this.parsed = parseSync(path, this.text);
  }

  /** The declaration of a name, here or in the file that it is imported from. */
  find(name: string): { source: Source; node: ESTree.Node; doc: string } | undefined {
    for (const statement of this.parsed.program.body) {
      if (statement.type === 'ImportDeclaration' && statement.specifiers.some(({ local }) => local.name === name))
        return new Source(join(dirname(this.path), statement.source.value)).find(name);
      const declared = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
      const node = declared?.type === 'VariableDeclaration' ? declared.declarations[0] : declared;
      if (node && 'id' in node && nameOf(node.id) === name) return { source: this, node, doc: this.docOf(statement) };
    }
    return undefined;
  }

  membersOf(node: ESTree.Node): Members {
    switch (node.type) {
      case 'ClassDeclaration': {
        const base = node.superClass && this.find(nameOf(node.superClass)!);
        return [...(base ? base.source.membersOf(base.node) : []), ...node.body.body.flatMap((m) => this.memberOf(m))];
      }
      case 'TSInterfaceDeclaration':
        return node.body.body.flatMap((member) => this.memberOf(member));
      case 'VariableDeclarator':
        return (node.init as ESTree.ObjectExpression).properties.flatMap((member) => this.memberOf(member));
      default:
        return [];
    }
  }

  private memberOf(node: ESTree.Node): Members {
    const name = 'key' in node && !('computed' in node && node.computed) ? nameOf(node.key) : undefined;
    if (!name || name === 'constructor' || ('accessibility' in node && node.accessibility)) return [];
    const doc = this.docOf(node);
    if (node.type === 'Property' && node.shorthand) {
      const found = this.find(name)!;
      return [[name, { doc: found.doc, ...found.source.callOf(found.node as Callable) }]];
    }
    if (node.type === 'TSMethodSignature') return [[name, { doc, ...this.callOf(node) }]];
    const isMethod = node.type === 'Property' || (node.type === 'MethodDefinition' && node.kind === 'method');
    if (isMethod) return [[name, { doc, ...this.callOf(node.value as Callable) }]];
    return [
      [
        name,
        { doc, returns: node.type === 'MethodDefinition' ? classIn(node.value.returnType?.typeAnnotation) : undefined },
      ],
    ];
  }

  private callOf({ params, returnType }: Callable): Omit<Member, 'doc'> {
    const parameters: Member['parameters'] = [];
    let options: string[] | undefined;
    for (const parameter of params) {
      const target = (parameter.type === 'AssignmentPattern' ? parameter.left : parameter) as ESTree.BindingIdentifier;
      const given = parameter.type === 'AssignmentPattern' ? parameter.right : undefined;
      const fallback = given?.type === 'Literal' ? given.value : given || target.optional ? null : undefined;
      const type = (target.typeAnnotation as ESTree.TSTypeAnnotation | null)?.typeAnnotation;
      if (target.name === 'options') options = [...new Set(this.keysOf(type))];
      else if (target.name !== 'this')
        parameters.push(fallback === undefined ? [target.name] : [target.name, fallback]);
    }
    return { parameters, options, returns: classIn(returnType?.typeAnnotation) };
  }

  private keysOf(type: ESTree.Node | undefined): string[] {
    switch (type?.type) {
      case 'TSPropertySignature':
        return [nameOf(type.key)!];
      case 'TSTypeLiteral':
        return type.members.flatMap((member) => this.keysOf(member));
      case 'TSIntersectionType':
      case 'TSUnionType':
        return type.types.flatMap((part) => this.keysOf(part));
      case 'TSInterfaceDeclaration':
        return [...type.body.body, ...type.extends].flatMap((part) => this.keysOf(part));
      case 'TSTypeAliasDeclaration':
        return this.keysOf(type.typeAnnotation);
      case 'TSTypeReference':
      case 'TSInterfaceHeritage': {
        const name = nameOf(type.type === 'TSTypeReference' ? type.typeName : type.expression) ?? '';
        if (name === 'Omit' || name === 'Pick') {
          const [whole, listed] = type.typeArguments!.params;
          const isListed = (key: string): boolean => this.text.slice(listed.start, listed.end).includes(`'${key}'`);
          return this.keysOf(whole).filter((key) => isListed(key) === (name === 'Pick'));
        }
        const found = this.find(name);
        return found?.source.keysOf(found.node) ?? [];
      }
      default:
        return [];
    }
  }

  private docOf({ start }: ESTree.Node): string {
    const comment = this.parsed.comments.findLast(({ end }) => end <= start);
    const isAttached = comment?.type === 'Block' && this.text.slice(comment.end, start).trim() === '';
    return isAttached
      ? comment.value
          .replace(/\s*\n\s*\*?/g, '')
          .replace(/^\*/, '')
          .trim()
      : '';
  }
}

function nameOf(node: ESTree.Node | null | undefined): string | undefined {
  return node?.type === 'Identifier' ? node.name : undefined;
}

/** Python awaits every promise. */
function classIn(type: ESTree.TSType | undefined): string | undefined {
  if (type?.type !== 'TSTypeReference') return type?.type === 'TSThisType' ? 'this' : undefined;
  return nameOf(type.typeName) === 'Promise' ? classIn(type.typeArguments?.params[0]) : nameOf(type.typeName);
}

function outlineOfApi(): Outline {
  const entries = Object.entries(WRAPPED).flatMap(([path, names]) => {
    const file = new Source(join('src/api', path));
    return names.map((name) => {
      const { source, node, doc } = file.find(name)!;
      return [name, { doc, members: Object.fromEntries(source.membersOf(node)) }];
    });
  });
  return Object.fromEntries(entries) as Outline;
}

/** Makes `virtual:api-outline` give the members, parameters and comments from which Python makes its classes. */
export function apiOutline(): Plugin {
  return virtualModule('api-outline', outlineOfApi);
}
