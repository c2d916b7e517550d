// Who has a message and whether it is open, for one message and for many.
import { useContext, useState } from "preact/hooks";
import { api, byID, ok, type Schema } from "../api";
import { plural } from "../format";
import { Caller } from "../session";
import { Do } from "../ui/form";
import { Filter } from "../ui/inputs";
import { Card, Facts } from "../ui/layout";
import { Badge, Time } from "../ui/text";
import { type Detail, useQueue } from "./queries";
import { BlockSender } from "./senders";

type Change = Schema["InboxChange"];

export function OpenCount() {
  const queue = useQueue().data;
  return queue?.open ? <Badge of={queue.overdue ? "expired" : "waiting"} says={String(queue.open)} /> : null;
}

/** The button appears once a colleague is chosen, so that moving through the list by keyboard assigns nothing. */
function AssignTo({ change, what }: { change: (change: Change) => Promise<unknown>; what: string }) {
  const [chosen, choose] = useState("");
  const staff = useQueue().data?.staff ?? [];
  return (
    <>
      <Filter label="Assign to" value={chosen} options={[["", "Assign to…"], ...staff, ["none", "Nobody"]]} onChoose={choose} />
      {chosen && (
        <Do
          label="Assign"
          run={() => change({ assignee: chosen }).then(() => choose(""))}
          done={`Gave ${what} to ${chosen === "none" ? "nobody" : chosen}.`}
        />
      )}
    </>
  );
}

export function QueueCard({ detail: { message, sender_blocked } }: { detail: Detail }) {
  const caller = useContext(Caller);
  const { id, assignee, open, closed, closed_by, canceled, answered_in, due_at } = message;
  const change = (body: Change) => ok(api.PATCH("/v1/inbox/messages/{id}", { ...byID(id), body }));
  return (
    <Card title="Queue">
      <Facts
        of={{
          Assignee: <bdi>{assignee ?? "Nobody"}</bdi>,
          Due: open && due_at && <Time at={due_at} />,
          "Closed by": closed && !answered_in && (canceled ? "its sender" : closed_by),
        }}
      />
      <div class="row">
        {open && assignee !== caller.id && (
          <Do
            label={assignee ? "Take over" : "Take it"}
            run={() => change({ assignee: "me", if_unassigned: !assignee })}
            done="It is yours."
          />
        )}
        {open && <Do label="Close" run={() => change({ closed: true })} done="Closed the message." />}
        {!open && !canceled && <Do label="Reopen" run={() => change({ closed: false })} done="Reopened the message." />}
        <BlockSender sender={message.sender} blocked={!!sender_blocked} />
      </div>
      <div class="row">
        <AssignTo change={change} what="the message" />
      </div>
    </Card>
  );
}

/** What can be done to the messages that are ticked in a list. */
export function BulkChanges({ ids, clear }: { ids: string[]; clear: () => void }) {
  const what = plural(ids.length, "message");
  const change = (body: Change) => ok(api.PATCH("/v1/inbox/messages", { body: { ids, ...body } })).then(clear);
  return (
    <>
      <span class="muted">{ids.length} chosen</span>
      <Do label="Take them" run={() => change({ assignee: "me", if_unassigned: true })} done={`Took ${what}.`} />
      <Do label="Close them" run={() => change({ closed: true })} done={`Closed ${what}.`} />
      <Do label="Reopen them" run={() => change({ closed: false })} done={`Reopened ${what}.`} />
      <AssignTo change={change} what={what} />
    </>
  );
}
