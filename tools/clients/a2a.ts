// Finds the inbox at the URL in its argument, sends it two messages, and prints each task that it is given.
import { GetTaskRequest, ListTasksRequest, SendMessageRequest, Task } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";

const client = await new ClientFactory().createFromUrl(process.argv[2]);
const options = { serviceParameters: { Authorization: `Bearer ${process.env.SWITCHBOARD_TOKEN}` } };
const send = async (message: object, returnImmediately: boolean) => {
  const request = { message: { messageId: crypto.randomUUID(), role: "ROLE_USER", ...message }, configuration: { returnImmediately } };
  return (await client.sendMessage(SendMessageRequest.fromJSON(request), options)) as Task;
};

const quote = await send({ parts: [{ data: { quantity: 3 } }], metadata: { action: "quote" } }, true);
const asked = await send({ parts: [{ text: "Are you open?" }], contextId: quote.contextId }, false);
const polled = await client.getTask(GetTaskRequest.fromJSON({ id: quote.id }), options);
const listed = await client.listTasks(ListTasksRequest.fromJSON({ contextId: quote.contextId }), options);

const skills = (await client.getAgentCard()).skills.map((skill) => skill.id);
console.log(JSON.stringify({ skills, tasks: [quote, asked, polled, ...listed.tasks].map(Task.toJSON) }));
