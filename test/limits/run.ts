import { driftlens, folderWith } from "../support/cli.ts";

/** Runs the CLI on one of `large-inputs`, with a heap of `heap` MiB and no outside program. */
export async function outcomeOf({ files, args }, heap = 1024) {
  const env = { NODE_OPTIONS: `--max-old-space-size=${heap} --max-semi-space-size=16`, PATH: "" };
  const { status, stdout, stderr } = await driftlens(args, folderWith(files), { env });
  return { status, said: stdout + stderr };
}
