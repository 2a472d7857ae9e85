// Guesses which name a mistyped one was meant to be.

/** The share of their pairs of letters that two names must have in common. */
const LEAST_LIKENESS = 0.6;

export function closestName(typed: string, names: Iterable<string>): string | undefined {
  const typedPairs = letterPairs(typed);
  let closest: string | undefined;
  let best = LEAST_LIKENESS;
  for (const name of names) {
    const pairs = letterPairs(name);
    const shared = [...pairs].filter((pair) => typedPairs.has(pair)).length;
    const likeness = (2 * shared) / (pairs.size + typedPairs.size);
    if (likeness > best) {
      closest = name;
      best = likeness;
    }
  }
  return closest;
}

/** Case and dashes are left out, so `resetMaxAuto` has the same pairs as `reset-max-auto`. */
function letterPairs(name: string): Set<string> {
  const letters = name.toLowerCase().replace(/[^a-z0-9]/g, "");
  return new Set([...letters.slice(1)].map((_, at) => letters.slice(at, at + 2)));
}
