// Notices that the user saves a file while a call waits for their consent. Another extension asks
// after our snapshot, and Pi has no hook between the answer and the call.
import { readFileSync, statSync } from "node:fs";

const INTERVAL_MS = 200;
const SNAPSHOT_INTERVAL_MS = 500;

interface Replacement {
  oldText: string;
  newText: string;
}

/** Calls `onSave` after each such save, until the function that it returns is called. */
export function watchUntilEdited(file: string, input: object, onSave: () => void): () => void {
  let changedAt = changeTime(file);
  const timer = setInterval(() => {
    const now = changeTime(file);
    if (now === changedAt) return;
    changedAt = now;
    if (isStillToMake(file, input)) onSave();
    else clearInterval(timer);
  }, INTERVAL_MS);
  timer.unref();
  return () => clearInterval(timer);
}

/** Takes one snapshot after another, with a pause before each. */
export function repeatUntilStopped(snapshot: () => Promise<unknown>): () => void {
  let isStopped = false;
  const timer = setTimeout(async () => {
    await snapshot();
    if (!isStopped) timer.refresh();
  }, SNAPSHOT_INTERVAL_MS).unref();
  return () => {
    isStopped = true;
    clearTimeout(timer);
  };
}

function changeTime(file: string): number | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() ? stats.ctimeMs : undefined;
  } catch {
    return undefined;
  }
}

/** If in doubt, the change is taken for the edit itself. */
function isStillToMake(file: string, input: object): boolean {
  try {
    const bytes = readFileSync(file);
    // The tool may be in the middle of its write.
    if ("content" in input)
      return !Buffer.from(String(input.content)).subarray(0, bytes.length).equals(bytes);
    const text = bytes.toString().replaceAll("\r\n", "\n");
    const isMissing = ({ oldText, newText }: Replacement) =>
      text.includes(oldText) && (oldText.includes(newText) || !text.includes(newText));
    return (input as { edits: Replacement[] }).edits.some(isMissing);
  } catch {
    return false;
  }
}
