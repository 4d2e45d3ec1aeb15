import { existsSync, readFileSync } from 'node:fs';
import { inChromium, measuredInChromium } from '../harness/chromium.ts';
import { GRAPHS, GRID_SIDE, type BenchGraph } from '../harness/graphs.ts';
import { rmatInput } from '../harness/inputs.ts';
import { inGraphology, inIgraph, inSpark } from '../harness/peers.ts';
import type { Measured } from '../harness/result.ts';
import { peakRow, timingRow, type Case, type Row, type Suite, type Timing } from '../harness/suite.ts';

type Timings = Record<string, Timing<number> | undefined>;

/**
 * `afresh` times an algorithm on a graph that was loaded again, so that it also pays for every index that it needs.
 * `again` drops only the result. Both then compute `answer`, in SQL, outside the time.
 */
const HELPERS = `
async function measure(before, run, answer, runs) {
  let result
  const timing = await timed(() => (result = run()).vertices.count(), { runs, before: () => before(result) })
  const [row] = await result.vertices.selectExpr(answer + ' AS answer').collect()
  return { ...timing, value: row.answer }
}
const reload = (graph) => async () => { await spark.cluster.dropKeptResults(); await graph.numEdges() }
const afresh = (graph, run, answer, runs = 3) => measure(reload(graph), () => run(graph), answer, runs)
const again = (graph, run, answer, runs = 5) => measure((result) => result?.unpersist() ?? graph.numEdges(), () => run(graph), answer, runs)`;

const WORK = {
  load: [
    'Text to partitioned graph',
    'timed(() => g.numEdges(), { runs: 3, before: () => spark.cluster.dropKeptResults() })',
  ],
  rounds: ['PageRank, 20 rounds', `afresh(g, (g) => g.pageRank({ maxIter: 20 }), 'max(pagerank)', 5)`],
  converged: ['PageRank, converged', `afresh(g, (g) => g.pageRank(), 'max(pagerank)')`],
  components: ['Connected components', `afresh(g, (g) => g.connectedComponents(), 'count(DISTINCT component)', 5)`],
  triangles: ['Triangles', `afresh(g, (g) => g.triangleCount(), 'sum(triangles) / 3')`],
  strong: ['Strong components', `afresh(g, (g) => g.stronglyConnectedComponents(), 'count(DISTINCT component)')`],
  cores: ['k-core', `afresh(g, (g) => g.kCore(), 'sum(core)')`],
  paths: ['Hops from one vertex', `afresh(g, (g) => g.distancesFrom(firstId), 'sum(if(distance < 1e9, distance, 0))')`],
  louvain: [
    'Louvain',
    `afresh(g, (g) => g.louvain({ seed: 1 }), 'count(*)').then(async (timing) => {
      const found = g.louvain({ seed: 1 }), ends = 2 * (await g.numEdges())
      const inside = await found.subgraph({ edges: (e) => e.src.community === e.dst.community }).numEdges()
      const strengths = found.outerJoinVertices(g.degrees).vertices.groupBy('community').agg(F.sum('degree').as('ends'))
      const expected = (await strengths.collect()).reduce((total, row) => total + (row.ends / ends) ** 2, 0)
      return { ...timing, value: (2 * inside) / ends - expected }
    })`,
  ],
} as const;

type Work = keyof typeof WORK;
const EVERYTHING = Object.keys(WORK) as Work[];

function checkAgreement(work: Work, ours: number, peer: string, theirs: number | undefined): void {
  if (theirs === undefined) return;
  // GraphX spreads the rank of sinks only at the end, so its 20 rounds are near Kindling's but not the same.
  const tolerance = work === 'rounds' ? 0.02 : work === 'converged' ? 1e-3 : 0;
  // Louvain is one random draw on each side, and either's modularity varies by 4% between seeds on Enron.
  const agrees = work === 'louvain' ? ours >= 0.96 * theirs : Math.abs(ours - theirs) <= tolerance * theirs;
  if (!agrees) throw new Error(`${WORK[work][0]}: Kindling gives ${ours}, and ${peer} gives ${theirs}.`);
}

const PEERS = {
  Spark: (args: string[]) => inSpark<Timings>('GraphPeer', args),
  igraph: (args: string[]) => inIgraph<Timings>('graph_peer.py', args),
  graphology: (args: string[]) => inGraphology<Timings>(args),
};

/** Times `works` on a graph, in Chromium and in each peer. Only igraph can be given an undirected one. */
export function compare(graph: BenchGraph, peerNames: (keyof typeof PEERS)[], works = EVERYTHING): Case {
  return async () => {
    const { title, directed, source } = graph;
    if (source && !existsSync(source)) return [{ work: `${title} is skipped, since there is no ${source}` }];
    const { name, path } = graph.input();
    const kindling = await measuredInChromium<Record<Work, Timing<number>>>(`${HELPERS}
      const g = spark.read.graph('${name}', { directed: ${directed} })
      const firstId = ${parseInt(readFileSync(path, 'latin1'))}
      report({ ${works.map((work) => `${work}: await ${WORK[work][1]}`).join(', ')} })`);
    const peers: Record<string, Measured<Timings> | undefined> = {};
    for (const peer of peerNames)
      peers[peer] = await PEERS[peer]([path, ...works, ...(directed ? [] : ['--undirected'])]);
    const rows = works.map((work) => {
      // A peer that is installed but lacks this algorithm gets no figure.
      const timings = Object.entries(peers)
        .filter(([, peer]) => !peer || peer.result[work])
        .map(([name, peer]) => [name, peer?.result[work]] as const);
      const ours = kindling.result[work];
      for (const [peer, timing] of timings) checkAgreement(work, ours.value, peer, timing?.value);
      return timingRow(`${WORK[work][0]}, ${title}`, ours, Object.fromEntries(timings));
    });
    return [...rows, peakRow(kindling, peers)];
  };
}

const WITHOUT_LOUVAIN = EVERYTHING.filter((work) => work !== 'louvain');

export const cases: Suite = {
  rmat: compare(GRAPHS.rmat, ['Spark', 'igraph', 'graphology']),
  // GraphX's components would need a superstep for each step across a grid or a mesh.
  grid: compare(GRAPHS.grid, ['igraph'], WITHOUT_LOUVAIN),
  'undirected-grid': compare(GRAPHS.undirectedGrid, ['igraph'], WITHOUT_LOUVAIN),
  mesh: compare(GRAPHS.mesh, ['igraph']),
  wordnet: compare(GRAPHS.wordnet, ['Spark', 'igraph', 'graphology']),
  enron: compare(GRAPHS.enron, ['igraph']),
  gnutella: compare(GRAPHS.gnutella, ['igraph']),

  async strategies() {
    return inChromium<Row[]>(`${HELPERS}
      const rows = []
      const graphs = { 'R-MAT 18': spark.read.graph('${rmatInput(18).name}'), 'R-MAT 18, skewed ids': Graph.rmat({ scale: 18, seed: 1 }) }
      for (const [input, g] of Object.entries(graphs)) {
        for (const strategy of ['BlockPartition2D', 'EdgePartition2D', 'EdgePartition1D', 'RandomVertexCut', 'CanonicalRandomVertexCut', 'DegreeBasedHashing']) {
          const cut = g.partitionBy(strategy)
          const placing = await timed(() => cut.numEdges(), { runs: 1, before: reload(g) })
          const ranking = await again(cut, (g) => g.pageRank({ maxIter: 20 }), 'max(pagerank)', 3)
          const { replicationFactor, edgesPerPartition: sizes } = await cut.partitionStats()
          rows.push({
            work: strategy + ', ' + input,
            'placing ms': placing.median,
            'PageRank ms': ranking.median,
            replication: replicationFactor,
            'largest / mean': (Math.max(...sizes) * sizes.length) / (await cut.numEdges()),
          })
        }
      }
      report(rows)`);
  },

  async 'pregel-rank'() {
    const { builtIn, bySource, byEdge } = await inChromium<Record<string, Timing<number>>>(`${HELPERS}
      const file = spark.read.graph('${rmatInput(18).name}')
      const g = file.outerJoinVertices(file.outDegrees).mapTriplets((e) => ({ share: 1 / e.src.outDegree }))
      const others = [(e) => e.sendToDst(1), (e) => e.sendToSrc(e.dst.id), (e) => e.sendToDst(e.src.id + e.attr.share), (e) => e.sendToDst(e.src.id > 9), (e) => e.sendToSrc([e.dst.id])]
      for (const sendMessage of others) {
        const small = Graph.rmat({ scale: 13, seed: 1 }).mapEdges(() => ({ share: 0.5 }))
        await small.pregel({ maxIter: 3, vertexProgram: (v, last) => ({ last }), sendMessage, mergeMessages: (a, b) => (a < b ? a : b) }).numVertices()
      }
      const rank = (sendMessage) => (g) =>
        g.pregel({ initialMessage: 1, maxIter: 20, vertexProgram: (v, sum) => ({ rank: 0.15 + 0.85 * sum }), sendMessage, mergeMessages: (a, b) => a + b })
      report({
        builtIn: await again(g, (g) => g.pageRank({ maxIter: 20 }), 'max(pagerank)'),
        bySource: await again(g, rank((e) => e.sendToDst(e.src.rank / e.src.outDegree)), 'max(rank) / sum(rank)'),
        byEdge: await again(g, rank((e) => e.sendToDst(e.src.rank * e.attr.share)), 'max(rank) / sum(rank)', 3),
      })`);
    const row = (work: string, timing: Timing<number>): Row => {
      // A vertex that gets no message keeps its first rank, so the answers are only near each other.
      if (Math.abs(timing.value / builtIn.value - 1) > 0.25)
        throw new Error(`${work} gives ${timing.value}, not ${builtIn.value}.`);
      return { ...timingRow(work, timing), 'times the built-in': timing.median / builtIn.median };
    };
    return [
      row('Built-in PageRank, 20 rounds', builtIn),
      row("A user's Pregel PageRank, after five other programs", bySource),
      row('The same, reading an edge column', byEdge),
    ];
  },

  async 'deep-graphs'() {
    const { paths, indexed, strong } = await inChromium<Record<string, Timing<number>>>(`${HELPERS}
      const grid = Graph.grid({ rows: ${GRID_SIDE}, columns: ${GRID_SIDE}, directed: false })
      const hops = (g) => g.mapVertices((v) => ({ dist: v.id === 0 ? 0 : Infinity })).pregel({
        initialMessage: Infinity,
        vertexProgram: (v, message) => ({ dist: Math.min(v.dist, message) }),
        sendMessage: (e) => { if (e.src.dist + 1 < e.dst.dist) e.sendToDst(e.src.dist + 1) },
        mergeMessages: Math.min,
      })
      report({
        indexed: await again(grid, hops, 'max(dist)', 3),
        paths: await afresh(grid, hops, 'max(dist)'),
        strong: await afresh(Graph.grid({ rows: 1, columns: 1e6 }), (g) => g.stronglyConnectedComponents(), 'count(DISTINCT component)'),
      })`);
    if (paths.value !== 2 * GRID_SIDE - 2 || strong.value !== 1e6)
      throw new Error(`Wrong answers: ${paths.value}, ${strong.value}.`);
    return [
      timingRow('Pregel shortest paths across an undirected 1,000 by 1,000 grid', indexed),
      timingRow('The same, building its indexes too', paths),
      timingRow('Strong components of a path of a million vertices', strong),
    ];
  },
};
