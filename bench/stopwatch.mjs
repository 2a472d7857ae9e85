// Times the steps of a round, over many rounds. The steps take turns, so that a change in load
// reaches all alike.

/**
 * Prints a table, and returns the medians in milliseconds, in the order of the steps.
 * @param {number} runs
 * @param {(time: (step: string, work: () => unknown) => Promise<void>) => Promise<void>} round
 */
export async function printMedians(runs, round) {
  /** @type {Map<string, number[]>} */
  const samples = new Map();
  for (let done = 0; done < runs; done++) {
    await round(async (step, work) => {
      const began = performance.now();
      await work();
      samples.set(step, [...(samples.get(step) ?? []), performance.now() - began]);
    });
  }
  console.log(`\n| Step | Median of ${runs} | Slowest |\n|---|---|---|`);
  return [...samples].map(([step, times]) => {
    const median = times.toSorted((left, right) => left - right)[runs >> 1] ?? 0;
    console.log(`| ${step} | ${Math.round(median)} ms | ${Math.round(Math.max(...times))} ms |`);
    return median;
  });
}
