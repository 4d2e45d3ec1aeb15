// The simulated clock cannot wait for a module to load.
import 'acorn';
import { describe, expect, test } from 'vitest';
import { column } from '../../support/graphs.ts';
import { cellRunner } from '../../support/cells.ts';
import { untilRound } from '../../support/mid-run.ts';
import { Simulation } from '../../support/simulation.ts';
import { useSpark } from '../../support/spark.ts';

const DIFFUSION = {
  initialMessage: 1,
  vertexProgram: (v, message) => ({ heat: 0.15 + 0.85 * message }),
  sendMessage: (e) => e.sendToDst(e.src.heat / e.src.outDegree),
  mergeMessages: (a, b) => a + b,
};

const RUNS = {
  PageRank: (graph, maxIter) => column(graph.pageRank({ maxIter, resetProbability: 0.01 }), 'pagerank'),
  Pregel: (graph, maxIter) =>
    column(graph.outerJoinVertices(graph.outDegrees).pregel({ ...DIFFUSION, maxIter }), 'heat'),
};

describe('on real workers', () => {
  const { spark, session, manager, Graph } = useSpark();
  const graph = Graph.rmat({ scale: 11, seed: 1 });

  const buildsIn = (job) => job.stages.filter(({ name }) => name === 'Build the edge partitions');

  test.each(Object.entries(RUNS))('%s gives the same bits when an executor is killed in mid-run', async (_, run) => {
    const expected = await run(graph, 80);
    await spark.cluster.dropKeptResults();

    const ranks = run(graph, 80);
    const job = await untilRound(manager, 5);
    const victim = buildsIn(job)[0].tasks[0].executor;
    await manager.kill(victim);

    expect(await ranks).toEqual(expected);
    await manager.flushEvents();
    expect(manager.log.executors.find(({ id }) => id === victim)!.end).toBeLessThan(job.iterations.at(-1)!.time);
    // PageRank goes on with its own copy of the edges, so the lost partitions wait for their next reader.
    await graph.degrees.count();
    expect((await spark.jobs()).filter(({ id }) => id >= job.id).flatMap(buildsIn).length).toBeGreaterThan(1);
  });

  test.each(Object.entries(RUNS))('%s can be stopped', async (_, run) => {
    const stopped = expect(run(graph, 1e9)).rejects.toThrow('Stopped');
    await untilRound(manager, 3);
    await session.engine.driver.cancel();
    await stopped;
  });
});

describe('on a simulated cluster', () => {
  async function everything({ Graph }) {
    const graph = Graph.rmat({ scale: 7, edgeFactor: 3, seed: 1 });
    const found = graph
      .outerJoinVertices(graph.outDegrees)
      .pregel({ ...DIFFUSION, maxIter: 3 })
      .pageRank({ maxIter: 3 })
      .hits({ maxIter: 2 })
      .connectedComponents()
      .triangleCount()
      .betweenness()
      .louvain({ seed: 1 })
      .labelPropagation({ as: 'label' });
    return found.vertices.collect();
  }

  // Its supersteps are dense at first and then tiny, and its state is both numbers and arrays.
  function gossip({ Graph }) {
    return Graph.grid({ rows: 2, columns: 50 })
      .mapVertices(() => ({ heat: 1, trail: [] }))
      .pregel({
        vertexProgram: (v, heat) => ({ heat: v.heat / 3 + heat, trail: [...v.trail, heat].slice(-5) }),
        sendMessage: (e) => e.sendToDst(e.src.heat / (2 + e.src.trail.length)),
        mergeMessages: (a, b) => a + b,
        activeDirection: 'out',
      })
      .vertices.collect();
  }

  test.each([131, 151])('Pregel replays from checkpoints, with a kill at one chance of every %i', async (period) => {
    const expected = await new Simulation({ executors: 1 }).run(gossip);
    const simulation = new Simulation({ executors: 1 });
    simulation.killsLeft = 12;
    let chances = 0;
    Object.defineProperty(simulation, 'killChance', { get: () => (++chances % period === 0 ? Infinity : 0) });

    expect(await simulation.run(gossip)).toEqual(expected);
    const stages = simulation.log.jobs.flatMap((job) => job.stages);
    expect(stages.filter(({ name }) => name === 'Pregel: restore the checkpoint').length).toBeGreaterThan(1);
    expect(simulation.leakedBytes()).toBe(0);
  });

  // A token passes between two vertices for 600 supersteps, and the run starts over when a new column turns up.
  function rally({ Graph, sc }) {
    return cellRunner({ Graph, sc })(`
      const hits = sc.accumulator(0), late = 'late'
      const rows = await Graph.grid({ rows: 2, columns: 30, directed: false })
        .mapVertices((v) => ({ trail: v.id === 0 ? '0' : '' }))
        .pregel({
          vertexProgram(v, [digit]) {
            hits.add(1)
            return { trail: (v.trail + digit).slice(-20), ...(v.trail.length > 9 && { [late]: true }) }
          },
          sendMessage: (e) => e.src.trail && e.src.id + e.dst.id === 1 && e.sendToDst([Math.floor(10 * Math.random())]),
          mergeMessages: (a) => a,
          activeDirection: 'out',
          maxIter: 600,
        }).vertices.collect();
      [rows, hits.value]`);
  }

  async function rallyWithKillAt(chance: number) {
    const simulation = new Simulation({ executors: 1 });
    simulation.killsLeft = 1;
    let chances = 0;
    Object.defineProperty(simulation, 'killChance', { get: () => (++chances === chance ? Infinity : 0) });
    const [rows, hits] = await simulation.run(rally);
    const stages = simulation.log.jobs.flatMap((job) => job.stages);
    return { rows, hits, chances, isReplayed: stages.some(({ name }) => name === 'Pregel: reset the mirrors') };
  }

  test('a replay draws the same random numbers, and adds to an accumulator only once', async () => {
    const { rows, chances } = await rallyWithKillAt(Infinity);
    const runs = [];
    for (const fromEnd of [8, 9, 10, 11]) runs.push(await rallyWithKillAt(chances - fromEnd));

    for (const run of runs) expect(run).toMatchObject({ rows, hits: 600 });
    expect(runs.some(({ isReplayed }) => isReplayed)).toBe(true);
  });

  // Its sparse supersteps have several tasks, and its labels several spans. Its merge depends on the order.
  async function spread({ Graph }) {
    const reached = Graph.gnp({ vertices: 20_000, probability: 2 / 20_000, directed: false, seed: 1 })
      .mapVertices((v) => ({ mark: Number(v.id % 20 === 0) }))
      .pregel({
        vertexProgram: (_, message) => ({ mark: 1 + (Number(message) % 1009) }),
        sendMessage: (e) => e.src.mark > 0 && e.dst.mark === 0 && e.sendToDst(e.src.id % 9 ? e.src.id : [e.src.mark]),
        mergeMessages: (a, b) => 3 * Number(a) + Number(b),
      })
      .labelPropagation();
    return reached.vertices.selectExpr('sum(mark * id)', 'sum(community * id)').collect();
  }

  test('stages of many tasks give the same answer on any cluster', async () => {
    const expected = await new Simulation({ executors: 1 }).run(spread);
    const simulation = new Simulation({ executors: 3 });
    Object.assign(simulation, { killsLeft: 3, killChance: 0.02 });

    expect(await simulation.run(spread)).toEqual(expected);
    expect(simulation.kills).toBeGreaterThan(0);
    expect(simulation.leakedBytes()).toBe(0);
  });

  test.each([1, 2, 3])('kills and executor count change no bit, and leak nothing (seed %i)', async (seed) => {
    const expected = await new Simulation({ executors: 1 }).run(everything);
    const simulation = new Simulation({ seed, executors: 1 + (seed % 4) });
    Object.assign(simulation, { killsLeft: 3, killChance: 0.02 });

    expect(await simulation.run(everything)).toEqual(expected);
    expect(simulation.kills).toBeGreaterThan(0);
    expect(simulation.leakedBytes()).toBe(0);
  });
});
