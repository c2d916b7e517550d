import { api, byID, ok, type Schema } from "../api";
import { useData } from "../data";
import { parseExactly } from "../json";

export type Detail = Schema["InboxMessageDetail"];

export const nextCursor = (page: { next_cursor?: string }) => page.next_cursor;

export const loadMessage = (id: string) =>
  ok(api.GET("/v1/inbox/messages/{id}", { ...byID(id), parseAs: "text" })).then(parseExactly<Detail>);

export const useActions = () =>
  useData(
    ["actions"],
    async () => parseExactly<Schema["InboxActionList"]>(await ok(api.GET("/v1/inbox/actions", { parseAs: "text" }))).actions,
  );

/** Every place that a message can go. */
export const useDestinations = () => [...(useActions().data ?? []).map((action) => action.name), "general"];

export const titleOf = (message: Schema["InboxMessageSummary"]) => message.subject.trim() || message.action || "No subject";

export const useQueue = () => useData(["inbox", "queue"], () => ok(api.GET("/v1/inbox/queue")));

export const useConversation = (id: string) =>
  useData(["inbox", "message", id, "conversation"], () =>
    ok(api.GET("/v1/inbox/messages/{id}/conversation", { ...byID(id), parseAs: "text" })).then(parseExactly<Schema["InboxConversation"]>),
  );
