"""Runs a documented example on its framework's test model, which opens a plan and asks for approval."""

import asyncio
import re
import sys


def next_call(step, history):
    """The workspace's id is read from what the framework gave the model, as a real one would."""
    if step == 0:
        return "open_workspace", {"scenario": "move"}
    here = {"workspace_id": re.search(r"\bw-[0-9a-f]{10}\b", history)[0]}
    return ("create_proposal", "request_approval")[step - 1], here


def page_in(history):
    return re.findall(r"http://[\w.:]+/w/w-[0-9a-f]{10}", history)[-1]


def pydantic_ai():
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel
    from with_pydantic_ai import arrange

    def respond(messages, info):
        assert "Only the person can approve" in info.instructions
        step, history = len(messages) // 2, str(messages)
        return ModelResponse(
            [ToolCallPart(*next_call(step, history)) if step < 3 else TextPart(page_in(history))]
        )

    return arrange("Arrange my move.", FunctionModel(respond))


def openai_agents():
    from agents import set_tracing_disabled
    from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
    from with_openai_agents import arrange

    def respond(call):
        assert "Only the person can approve" in call.system_instructions
        step, history = len(call.input) // 2, str(call.input)
        if step < 3:
            return [function_call(*next_call(step, history), call_id=f"call-{step}")]
        return [assistant_message(page_in(history))]

    set_tracing_disabled(True)
    return arrange("Arrange my move.", ScriptedModel([ModelStep.respond(respond)] * 4))


if __name__ == "__main__":
    print(asyncio.run({"pydantic_ai": pydantic_ai, "openai_agents": openai_agents}[sys.argv[1]]()))
