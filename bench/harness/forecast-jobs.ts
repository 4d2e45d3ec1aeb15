// The jobs whose forecasts are measured. The model is fitted on the generated ones, and only judged on the real ones.
import { existsSync, readFileSync } from 'node:fs';
import { uniformRandom, type RatingsShape } from './generators.ts';
import { GRAPHS } from './graphs.ts';
import { generatedInput, MILLION_RATINGS, ratingsInput, rmatInput, type Input } from './inputs.ts';
import { longTailRatingLines, overlayLines, socialLines, taxonomyLines, type SocialShape } from './network-models.ts';

export interface ForecastJob {
  title: string;
  /** Cell source, as are the rest. */
  data: string;
  run: string;
}

type Data = Pick<ForecastJob, 'title' | 'data'>;
type Work = Pick<ForecastJob, 'title' | 'run'>;

function graph(title: string, { name }: Input, directed = true): Data {
  return { title, data: `spark.read.graph('${name}', { directed: ${directed} })` };
}

function ratings(title: string, { name }: Input): Data {
  return { title, data: `spark.read.ratings('${name}')` };
}

function jobsOn(data: Data | undefined, ...works: Work[]): ForecastJob[] {
  return data ? works.map(({ title, run }) => ({ title: `${title}; ${data.title}`, data: data.data, run })) : [];
}

const algorithm = (call: string): Work => ({ title: call, run: `(g) => g.${call}.vertices.count()` });
const training = (call: string, options = '{}'): Work => ({
  title: `${call}(${options})`,
  run: `(r) => ${call}(r, ${options})`,
});
const als = (options: string): Work => training('ALS.fit', options);

const converged = algorithm('pageRank()');
const rounds = (count: number): Work => algorithm(`pageRank({ maxIter: ${count} })`);
const betweenness = (sources?: number): Work =>
  algorithm(sources ? `betweenness({ sources: ${sources}, seed: 1 })` : 'betweenness()');
const louvain = algorithm('louvain({ seed: 1 })');
const labels = algorithm('labelPropagation()');
const triangles = algorithm('triangleCount()');
const pregel = (count: number): Work => ({
  title: `a user's Pregel, ${count} rounds`,
  run: `(g) => g.pregel({
    initialMessage: 1, maxIter: ${count}, vertexProgram: (v, sum) => ({ heat: Math.log1p(sum) }),
    sendMessage: (e) => { e.sendToDst(Math.sqrt(e.src.heat)); e.sendToSrc(e.dst.heat) }, mergeMessages: (a, b) => a + b,
  }).vertices.count()`,
});
const twoHops: Work = {
  title: 'distinct pairs two hops apart',
  run: `(g) => g.edges.selectExpr('src AS a', 'dst AS b').join(g.edges.selectExpr('src AS b', 'dst AS c'), 'b').select('a', 'c').distinct().count()`,
};
const lists = (rank: number): Work => ({
  title: `implicit ALS of rank ${rank}, and lists for all users`,
  run: `async (r) => (await ALS.fit(r, { rank: ${rank}, implicitPrefs: true })).recommendForAllUsers(10).count()`,
});
const svd = (rank: number): Work => training('SVDPlusPlus.fit', `{ rank: ${rank} }`);
const ease = (items: number): Work => training('Recommender.ease', `{ maxItems: ${items} }`);

function social(shape: SocialShape, directed: boolean): Data {
  const { vertices, degree, communities } = shape;
  const input = generatedInput(`social-${vertices}-${degree}-${communities}.txt`, () =>
    socialLines(shape, uniformRandom(1)),
  );
  return graph(`a social graph of ${vertices} vertices`, input, directed);
}

function longTail(shape: RatingsShape): Data {
  const { users, items, count } = shape;
  const input = generatedInput(`long-tail-${users}x${items}-${count}.csv`, () =>
    longTailRatingLines(shape, uniformRandom(1)),
  );
  return ratings(`a long tail of ${users} users and ${items} items`, input);
}

export function generatedJobs(): ForecastJob[] {
  const taxonomy = generatedInput('taxonomy.txt', () => taxonomyLines(200_000, uniformRandom(1)));
  const overlay = generatedInput('overlay.txt', () => overlayLines(90_000, uniformRandom(1)));
  return [
    ...jobsOn(graph('R-MAT 20', rmatInput(20)), converged),
    ...jobsOn(graph('R-MAT 18', rmatInput(18)), rounds(200), triangles, louvain, betweenness(48)),
    ...jobsOn(graph('R-MAT 13', rmatInput(13)), betweenness(), pregel(600)),
    ...jobsOn(social({ vertices: 3000, degree: 20, communities: 8 }, false), betweenness(), rounds(4000)),
    ...jobsOn(
      social({ vertices: 50_000, degree: 6, communities: 40 }, true),
      betweenness(400),
      pregel(150),
      converged,
      twoHops,
      labels,
    ),
    ...jobsOn(graph('a taxonomy', taxonomy, false), betweenness(100), rounds(600), louvain),
    ...jobsOn(graph('an overlay', overlay), betweenness(500), pregel(150), algorithm('hits()')),
    ...jobsOn(graph('a mesh', GRAPHS.mesh.input(), false), pregel(100), converged),
    ...jobsOn(
      ratings('1M ratings', ratingsInput(MILLION_RATINGS)),
      als('{ rank: 10 }'),
      als('{ rank: 32 }'),
      lists(64),
      ease(2500),
    ),
    ...jobsOn(
      longTail({ users: 800, items: 15_000, count: 150_000 }),
      als('{ rank: 48, solver: "cholesky" }'),
      als('{ rank: 256 }'),
      svd(64),
      ease(3000),
    ),
    ...jobsOn(
      longTail({ users: 30_000, items: 8000, count: 150_000 }),
      als('{ rank: 24, nonnegative: true }'),
      lists(64),
      als('{ maxIter: 80 }'),
      svd(32),
    ),
  ];
}

const PUBLIC_DATA = '../shared/data';

/** A copy with commas and one header, where the benchmark's server can reach it. Undefined if the file is absent. */
function publicInput(path: string, header: string): Input | undefined {
  if (!existsSync(`${PUBLIC_DATA}/${path}`)) return undefined;
  return generatedInput(`real-${path.replaceAll('/', '-')}.csv`, () => {
    const lines = readFileSync(`${PUBLIC_DATA}/${path}`, 'utf8').split(/\r?\n/);
    const rows = lines.filter((line) => /^\d/.test(line)).map((line) => line.split(/::|\s+/).join());
    return [header, ...rows];
  });
}

function publicGraph(title: string, path: string, directed = true): Data | undefined {
  const input = publicInput(path, 'src,dst');
  return input && graph(title, input, directed);
}

function publicRatings(title: string, path: string, header: string): Data | undefined {
  const input = publicInput(path, header);
  return input && ratings(title, input);
}

export function realJobs(): ForecastJob[] {
  const movieLens = { title: 'MovieLens', data: `spark.read.ratings('samples/movielens/ratings.csv')` };
  const tweets = publicRatings('MovieTweetings', 'movietweetings-100k/ratings.dat', 'user,item,rating,timestamp');
  const lastFm = publicRatings('Last.fm', 'lastfm-2k/user_artists.dat', 'user,item,plays');
  return [
    ...jobsOn(graph('WordNet', GRAPHS.wordnet.input()), converged, louvain, betweenness(300), pregel(300)),
    ...jobsOn(publicGraph('Enron', 'snap/Email-Enron.txt'), triangles, rounds(4000), betweenness(700), twoHops),
    ...jobsOn(publicGraph('Gnutella', 'snap/p2p-Gnutella31.txt'), labels, betweenness(1500), pregel(500)),
    ...jobsOn(publicGraph('Wiki-Vote', 'snap/Wiki-Vote.txt'), algorithm('hits()'), pregel(1500)),
    ...jobsOn(publicGraph('Facebook', 'snap/facebook_combined.txt', false), betweenness(), louvain),
    ...jobsOn(publicGraph('GR-QC', 'snap/CA-GrQc.txt'), betweenness()),
    ...jobsOn(movieLens, als('{ rank: 10 }'), als('{ rank: 80, solver: "cholesky" }'), svd(128), ease(4000)),
    ...jobsOn(tweets, als('{ rank: 32, nonnegative: true }'), lists(96)),
    ...jobsOn(lastFm, als('{ rank: 32, maxIter: 20 }'), lists(128)),
  ];
}
