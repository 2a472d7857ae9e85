// An extension for tests: `/rewind ID` goes back to an entry, with a summary of the branch that it
// leaves.
export default function (pi) {
  pi.registerCommand("rewind", { handler: (id, ctx) => ctx.navigateTree(id, { summarize: true }) });
}
