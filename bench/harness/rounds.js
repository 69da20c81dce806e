/**
 * Measures each contender once a round, and returns each one's list of results. A different contender opens
 * each round, so that drift in the machine's speed favours none.
 */
export async function interleave(contenders, rounds, measure) {
  const results = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < contenders.length; turn++) {
      const index = (round + turn) % contenders.length;
      results[index].push(await measure(contenders[index], `  ${round + 1}/${rounds} ${contenders[index].name}`));
    }
  }
  return results;
}
