// The extension's way to the addon. The loader is read on first use, so that it adds nothing to
// Pi's start.
import { createRequire } from "node:module";

type Loader = typeof import("../node/load.cjs");
type Canceller = typeof import("../node/cancellable.cjs");

const load = (path: string): unknown => createRequire(import.meta.url)(path);

export const loadAddon: Loader["loadAddon"] = () =>
  (load("../node/load.cjs") as Loader).loadAddon();

let canLoad: boolean | undefined;

/** For what nobody asked for, and so fails in silence. /debrief says how to mend the addon. */
export function hasAddon(): boolean {
  try {
    canLoad ??= Boolean(loadAddon());
  } catch {
    canLoad = false;
  }
  return canLoad;
}

export const cancellable: Canceller["cancellable"] = (signal, job) =>
  (load("../node/cancellable.cjs") as Canceller).cancellable(signal, job);
