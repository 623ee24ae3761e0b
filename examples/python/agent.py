"""An agent loop with the official `openai` package. Only its base URL, which is the proxy's, differs from any other."""

import json
import os

from openai import OpenAI

client = OpenAI(
    base_url=os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:8787/v1"),
    # The proxy passes the key on. A local server takes any.
    api_key=os.environ.get("OPENAI_API_KEY", "none"),
)

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_forecast",
            "description": "Get the weather forecast for some cities.",
            "parameters": {
                "type": "object",
                "properties": {
                    "cities": {"type": "array", "items": {"type": "string"}},
                    "days": {"type": "integer"},
                },
                "required": ["cities", "days"],
            },
        },
    }
]


def get_forecast(cities: list[str], days: int) -> str:
    return "\n".join(f"{city}: rain for {days} days" for city in cities)


def run(call) -> str:
    """A call that the proxy can't repair arrives as the model sent it, so errors still need handling."""
    if call.function.name != "get_forecast":
        return f"There is no tool named {call.function.name}."
    try:
        return get_forecast(**json.loads(call.function.arguments))
    except (TypeError, ValueError) as error:
        return f"Invalid arguments: {error}"


messages = [{"role": "user", "content": "What is the weather in Oslo for the next three days?"}]
for _ in range(5):
    response = client.chat.completions.create(model=os.environ["EXAMPLE_MODEL"], messages=messages, tools=TOOLS)
    reply = response.choices[0].message
    if not reply.tool_calls:
        print(reply.content)
        break
    messages.append(reply)
    for call in reply.tool_calls:
        result = run(call)
        print(f"{call.function.name} {call.function.arguments} -> {result}")
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
else:
    raise SystemExit("The model gave no answer in five steps.")
