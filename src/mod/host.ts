// The part of Claude Code's mod API that we use, as of 2.1.358.

export interface Host {
  plugin: { root: string };
  process: {
    run(
      argv: string[],
      init: { stdin: string; timeoutMs: number },
    ): Promise<{ exitCode: number; stdout: string; stderr: string }>;
  };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    info(): Promise<{ transcriptPath: string }>;
    model(): Promise<string>;
    usage(): Promise<{ context: { window: number } }>;
    waitUntil(work: Promise<unknown>): void;
  };
  command: { register(spec: object): Promise<unknown>; run(input: object): Promise<unknown> };
  tool: { register(spec: object): Promise<unknown> };
  prompt: { submit(input: object): Promise<unknown>; fill(input: object): Promise<unknown> };
  model: { complete(request: object): Promise<Completion> };
  clock: { after(ms: number, work: () => unknown): unknown };
  ui: { log(text: string): void; ask(question: string, options: string[]): Promise<string> };
}

export type Completion =
  | { isAnswered: true; text: string; usage: { output_tokens: number } }
  | { isAnswered: false; reason: string; status?: number | null; error?: string };

/** The fields of all the events that we hook. Each has only some. */
export interface Event {
  isInteractive: boolean;
  args: string;
  agentId?: string;
  tool_use_id: string;
  isAborted: boolean;
}

type Hook = ($: Host, event: Event, next: (event: Event) => Promise<unknown>) => Promise<unknown>;

export interface On {
  (event: string, hook: Hook): unknown;
  (event: string, matcher: object, hook: Hook): unknown;
}
