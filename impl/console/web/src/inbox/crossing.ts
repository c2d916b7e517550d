import { hasCode } from "../api";

/** Sends an answer. If a colleague's came first, it shows that one and asks. */
export async function unlessAnswered<Result>(send: (ifUnanswered: boolean) => Promise<Result>): Promise<Result> {
  return send(true).catch((error) => {
    if (!hasCode(error, "already_answered")) throw error;
    if (confirm(`${error.message}\n\nSend yours as well?`)) return send(false);
    throw new Error(`Yours was not sent. ${error.message}`);
  });
}
