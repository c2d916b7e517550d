// What staff call the inbox's statuses.
import type { Schema } from "../api";
import { Badge } from "../ui/text";

export const messageStatuses: Record<Schema["InboxStatus"], string> = {
  received: "just arrived",
  classifying: "being sorted",
  routed: "unanswered",
  failed: "not mailed",
  responded: "answered",
};

type Message = Schema["InboxMessageSummary"];

export const isOverdue = ({ open, due_at }: Message) => open && !!due_at && Date.parse(due_at) <= Date.now();

/** What a message needs of staff, and else what has come of it. */
export function MessageBadge({ of: message }: { of: Message }) {
  const { status, open, closed, canceled, answered_in } = message;
  if (isOverdue(message)) return <Badge of="expired" says="overdue" />;
  if (canceled) return <Badge of="canceled" />;
  if (open && (status === "responded" || answered_in)) return <Badge of="routed" says="reopened" />;
  if (answered_in && status !== "responded") return <Badge of="responded" says="answered later" />;
  if (closed && status !== "responded") return <Badge of="closed" />;
  return <Badge of={status} says={messageStatuses[status]} />;
}

const responseStatuses: Record<Schema["InboxResponseStatus"], string> = {
  pending: "sent, not collected yet",
  delivered: "the sender has it",
  failed: "sent, but the callback failed",
};

export const ResponseBadge = ({ of }: { of: Schema["InboxResponseStatus"] }) => <Badge of={of} says={responseStatuses[of]} />;

/** Whether a delivery has given up, or is being tried again after a failure. */
export const isFailing = ({ status, tries }: Schema["InboxDelivery"]) =>
  status === "failed" || (status === "pending" && !!tries.at(-1)?.error);

export function DeliveryBadge({ of }: { of: Schema["InboxDelivery"] }) {
  return of.status === "pending" && isFailing(of) ? <Badge of="failed" says="failing" /> : <Badge of={of.status} />;
}
