"""The steps of scenario.ts, on OpenAI's Python SDK: Chat Completions, then Responses for the last two."""

import json
import os

import openai
import pydantic

MODEL = "bridge/default"


class Weigh(pydantic.BaseModel):
    """Weigh a box"""

    box: str


class Animal(pydantic.BaseModel):
    name: str
    legs: int


def user(content: object) -> dict[str, object]:
    return {"role": "user", "content": content}


client = openai.OpenAI()
completions = client.chat.completions

hello = completions.create(model=MODEL, messages=[user("Say hello.")]).choices[0].message
again = completions.create(model=MODEL, messages=[user("Say hello."), hello, user("What did you say?")]).choices[0].message

with completions.stream(model=MODEL, messages=[user("Count to three.")]) as events:
    stream = [event.delta for event in events if event.type == "content.delta" and event.delta]

tools = [openai.pydantic_function_tool(Weigh, name="weigh")]
messages = [user("Weigh box a.")]
with completions.stream(model=MODEL, messages=messages, tools=tools) as events:
    calling = events.get_final_completion().choices[0].message
messages.append(calling)
for call in calling.tool_calls:
    messages.append({"role": "tool", "tool_call_id": call.id, "content": f"box {call.function.parsed_arguments.box} is 12 kg"})
weighed = completions.create(model=MODEL, messages=messages, tools=tools).choices[0].message

with client.responses.stream(model=MODEL, input="Describe a spider.", text_format=Animal) as events:
    typed = events.get_final_response().output_parsed
picture = {"type": "input_image", "image_url": os.environ["PICTURE"]}
image = client.responses.create(model=MODEL, input=[user([{"type": "input_text", "text": "What is this?"}, picture])])

print(json.dumps({
    "chat": hello.content,
    "again": again.content,
    "stream": stream,
    "tools": weighed.content,
    "typed": typed.model_dump(),
    "image": image.output_text,
}))
