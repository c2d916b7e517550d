"""Holds a conversation with the inbox at the URL in its first argument, with one PDF from each further argument.

It prints what each turn was answered, as JSON. The turns take the SDK's three ways to wait: a stream, a blocking send, and
a poll in version 0.3 of the protocol.
"""

import asyncio
import base64
import json
import os
import pathlib
import sys
import uuid

import httpx
from a2a.client import A2ACardResolver, ClientConfig, create_client
from a2a.types import AgentCard, GetTaskRequest, Message, Part, Role, SendMessageRequest, TaskState


async def ask(client, text, path, context):
    message = Message(message_id=str(uuid.uuid4()), role=Role.ROLE_USER, context_id=context)
    message.parts.append(Part(text=text))
    message.parts.append(Part(raw=path.read_bytes(), filename=path.name, media_type="application/pdf"))
    if not context:
        message.metadata["action"] = "billing"
    async for event in client.send_message(SendMessageRequest(message=message)):
        if event.HasField("task"):
            task = event.task
        elif event.HasField("artifact_update"):
            task.artifacts.append(event.artifact_update.artifact)
        else:
            task.status.CopyFrom(event.status_update.status)
    while task.status.state == TaskState.TASK_STATE_WORKING:
        await asyncio.sleep(1)
        task = await client.get_task(GetTaskRequest(id=task.id))
    return task


async def main(url, *paths):
    headers = {"Authorization": "Bearer " + os.environ["SWITCHBOARD_TOKEN"]}
    async with (
        httpx.AsyncClient(headers=headers, timeout=90) as http,
        httpx.AsyncClient(headers=headers, timeout=90) as old_http,
    ):
        card = await A2ACardResolver(http, url).get_agent_card()
        old_card = AgentCard()
        old_card.CopyFrom(card)
        del old_card.supported_interfaces[0]
        clients = [
            await create_client(card, ClientConfig(httpx_client=http)),
            await create_client(card, ClientConfig(httpx_client=http, streaming=False)),
            await create_client(old_card, ClientConfig(httpx_client=old_http, streaming=False, polling=True)),
        ]
        answers, context = [], ""
        for number, (client, path) in enumerate(zip(clients, paths)):
            task = await ask(client, f"Turn {number}", pathlib.Path(path), context)
            context = task.context_id
            text, file = task.artifacts[0].parts
            content = file.raw or (await http.get(file.url)).raise_for_status().content
            answers.append({"text": text.text, "name": file.filename, "content": base64.b64encode(content).decode()})
        print(json.dumps(answers))


asyncio.run(main(*sys.argv[1:]))
