// What every SDK is asked to do. e2e/clients scripts the model's side and checks the report.
import { z } from "zod";

export const model = "bridge/default";

export const prompts = {
  chat: "Say hello.",
  again: "What did you say?",
  stream: "Count to three.",
  tools: "Weigh box a.",
  typed: "Describe a spider.",
  image: "What is this?",
};

export const weigh = {
  name: "weigh",
  description: "Weigh a box",
  input: z.object({ box: z.string() }),
  run: ({ box }: { box: string }) => `box ${box} is 12 kg`,
};

export const animal = z.object({ name: z.string(), legs: z.int() });

export const picture = process.env.PICTURE ?? "";

/** Report is what the SDK gave its user at each step. */
export interface Report {
  chat: unknown;
  again: unknown;
  stream: string[];
  tools: unknown;
  typed: z.infer<typeof animal> | null | undefined;
  image: unknown;
}

export const report = (outcome: Report) => console.log(JSON.stringify(outcome));
