import { KindlingError } from '../../engine/core/common/errors.ts';
import { is } from '../../engine/core/common/options.ts';
import type { GraphPlan } from '../../engine/graph/graph.ts';
import { writeCsv } from '../../io/files/write/write-csv.ts';
import { graphInputs, type GraphInputs, writeEdgeList, writeXml } from '../../io/files/write/write-graph.ts';
import { hasGzipName } from '../../io/files/write/write-parts.ts';
import { checkCall } from '../session/file-options.ts';
import type { Session } from '../session/session.ts';
import { MODE_RULE, save, separatorFor, writeModeOf, type SaveMode, type WriteOptions } from './save.ts';

export interface EdgeListWriteOptions extends WriteOptions {
  /** The name of a second file, for the vertices and their columns. */
  vertices?: string;
}

/** Writes a graph as a file: `g.write`. It goes where `df.write` puts files. */
export class GraphWriter {
  readonly #session: Session;
  readonly #inputs: GraphInputs;
  #options: WriteOptions = {};

  constructor(session: Session, graph: GraphPlan) {
    this.#session = session;
    this.#inputs = graphInputs(graph);
  }

  /** Sets the option `mode`. */
  mode(mode: SaveMode): this {
    this.#options = { mode };
    return this;
  }

  /** GEXF, for Gephi, with every column and the direction. */
  gexf(name: string, options: WriteOptions = {}): Promise<void> {
    return this.#xml('gexf', name, options);
  }

  /** GraphML, with every column and the direction. */
  graphml(name: string, options: WriteOptions = {}): Promise<void> {
    return this.#xml('graphml', name, options);
  }

  /** The edges with their columns, separated by tabs, or as CSV if the name ends in `.csv`. */
  async edgeList(name: string, options: EdgeListWriteOptions = {}): Promise<void> {
    const checked = checkCall<EdgeListWriteOptions>('write.edgeList', name, [this.#options, options], {
      mode: MODE_RULE,
      vertices: is.text,
    });
    const { vertices } = checked;
    if (vertices === name)
      throw new KindlingError(`The edges and the vertices cannot both go in "${name}". Give two names.`);
    const edges = writeEdgeList(this.#inputs, { sep: separatorFor(name, '\t'), hasVertexFile: vertices !== undefined });
    const mode = writeModeOf(checked.mode);
    // Both plans are made before the first wait, after which the cell's line is no longer known.
    const vertexRows = writeCsv([this.#inputs[1]], {
      sep: separatorFor(vertices ?? '', ','),
      header: true,
      partitionBy: [],
      isFolder: false,
      isGzipped: hasGzipName(vertices ?? ''),
    });
    await save(this.#session, edges, name, mode);
    if (vertices !== undefined) await save(this.#session, vertexRows, vertices, mode);
  }

  async #xml(format: 'gexf' | 'graphml', name: string, options: WriteOptions): Promise<void> {
    const checked = checkCall<WriteOptions>(`write.${format}`, name, [this.#options, options], { mode: MODE_RULE });
    await save(this.#session, writeXml(this.#inputs, { format }), name, writeModeOf(checked.mode));
  }
}
