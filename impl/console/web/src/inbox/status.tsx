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

export const MessageBadge = ({ of }: { of: Schema["InboxStatus"] }) => <Badge of={of} says={messageStatuses[of]} />;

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
