// Ties an AbortSignal to one of the addon's jobs.
const { loadAddon } = require("./load.cjs");

/**
 * The job rejects with the code `ABORTED` once `signal` fires.
 * @template Result
 * @param {AbortSignal | undefined} signal
 * @param {(cancellation: import("./addon.cjs").Cancellation) => Promise<Result>} job
 * @returns {Promise<Result>}
 */
exports.cancellable = async function cancellable(signal, job) {
  const cancellation = new (loadAddon().Cancellation)();
  const cancel = () => cancellation.cancel();
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  try {
    return await job(cancellation);
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
};
