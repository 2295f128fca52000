"""A model and the dispatcher, turn by turn. pydantic-ai only speaks to the provider: it runs no tool."""

import json
import re

from pydantic_ai.direct import model_request_sync
from pydantic_ai.exceptions import AgentRunError, ModelHTTPError, UserError
from pydantic_ai.messages import ModelMessage, ModelRequest, SystemPromptPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.tools import ToolDefinition

from gate.errors import GateError, JobError
from gate_agents.dispatcher import Dispatcher
from gate_agents.roles import system_prompt


def find_model(name: str, base_url: str | None) -> Model:
    try:
        if not base_url:
            return infer_model(name)
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        return OpenAIChatModel(name.removeprefix("openai:"), provider=OpenAIProvider(base_url=base_url))
    except ImportError as error:
        extra = re.search(r"pydantic-ai-slim\[[\w-]+\]", str(error))
        package = extra[0] if extra else "pydantic-ai-slim[openai]"
        raise GateError(f"this model's client is missing. Run: pip install '{package}'") from None
    except UserError as error:
        if variable := re.search(r"`([A-Z][A-Z0-9_]+)`", str(error)):
            raise GateError(
                f"this model needs {variable[1]}. Set it, or name a local server with --base-url."
            ) from None
        raise GateError(f"cannot use model '{name}'. Write PROVIDER:NAME, or pass --base-url.") from None


def run(dispatcher: Dispatcher, model: Model, prompt: str, most_steps: int) -> tuple[str, int]:
    """The model's last words, and how many requests it took."""
    tools = [
        ToolDefinition(
            name=tool["name"],
            description=tool["description"],
            parameters_json_schema=tool["input_schema"],
            strict=False,
        )
        for tool in dispatcher.tools()
    ]
    parameters = ModelRequestParameters(function_tools=tools)
    system = SystemPromptPart(system_prompt(dispatcher.setup.role))
    history: list[ModelMessage] = [ModelRequest([system, UserPromptPart(prompt)])]
    for step in range(1, most_steps + 1):
        try:
            response = model_request_sync(model, history, model_request_parameters=parameters)
        except AgentRunError as error:  # its text can quote the key
            cause = f"HTTP {error.status_code}" if isinstance(error, ModelHTTPError) else type(error).__name__
            raise JobError(
                f"the model did not answer ({cause}). Check --model, --base-url and the key."
            ) from None
        if not response.tool_calls:
            return response.text or "", step
        results = []
        for call in response.tool_calls:
            arguments = call.args if isinstance(call.args, str) else json.dumps(call.args or {})
            result = dispatcher.call(call.tool_name, arguments)
            results.append(ToolReturnPart(call.tool_name, result.text, call.tool_call_id))
        history += [response, ModelRequest(results)]
    raise JobError(
        f"the model was not done after {most_steps} steps. What it stored stays; raise --max-steps."
    )
