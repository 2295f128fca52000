// gate's Pi extension, for both roles. It holds no credentials and decides nothing: each call goes to the
// dispatcher in the `gate agent pi` process that started Pi.
import { connect } from "node:net"
import { text } from "node:stream/consumers"

async function ask(request, signal?) {
  const path = process.env.GATE_AGENT_SOCKET
  if (!path) throw new Error("gate: start this extension with 'gate agent pi'.")
  const socket = connect({ path, signal })
  socket.write(`${JSON.stringify(request)}\n`)
  return JSON.parse(await text(socket))
}

export default async function (pi) {
  const tools = await ask({})
  const allowed = new Set(tools.map((tool) => tool.name))
  const dispatched = new Set()

  function dispatch(id, name, input, signal?) {
    dispatched.add(id)
    return ask({ name, arguments: JSON.stringify(input ?? null) }, signal)
  }

  for (const { name, description, input_schema } of tools) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: input_schema,
      executionMode: "sequential",
      async execute(id, input, signal) {
        const result = await dispatch(id, name, input, signal)
        if (!result.ok) throw new Error(result.text)
        return { content: [{ type: "text", text: result.text }], details: {} }
      },
    })
  }

  pi.on("tool_call", async ({ toolCallId, toolName }) => {
    if (!allowed.has(toolName)) return { block: true, reason: (await dispatch(toolCallId, toolName, null)).text }
  })

  // Pi turns down an unknown tool or bad arguments before tool_call. Without arguments nothing can run,
  // but the refusal is traced, and an unknown tool gets the list of allowed ones.
  pi.on("message_end", async ({ message }) => {
    if (message.role !== "toolResult" || dispatched.delete(message.toolCallId)) return
    const result = await ask({ name: message.toolName, arguments: "null" })
    if (!allowed.has(message.toolName)) return { message: { ...message, content: [{ type: "text", text: result.text }] } }
  })

  // The output of a user's !command would go to the model unmasked.
  pi.on("user_bash", () => ({
    result: { output: "gate: this agent has no shell.", exitCode: 1, cancelled: false, truncated: false },
  }))
}
