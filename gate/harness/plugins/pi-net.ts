// gate hook for Pi's tool results, format 1. `gate init` writes this file; edits are lost.
import { spawnSync } from "node:child_process"
import { homedir } from "node:os"

const FAILED = "gate: the net failed, so this result is withheld. A person can check it with 'gate validate'."

function ask(event, { toolName, input }, texts) {
  const hook = spawnSync("/bin/sh", [`${homedir()}/.config/gate/hook.sh`, "pi", event], {
    input: JSON.stringify({ tool_name: toolName, tool_input: input ?? {}, texts }),
    encoding: "utf8",
    timeout: 30000,
    maxBuffer: 1 << 28,
  })
  return hook.status === 0 ? JSON.parse(hook.stdout || "{}") : { withheld: FAILED, deny: hook.stderr || FAILED }
}

export default function (pi) {
  process.env.GATE_NET = "pi" // so the shell hook knows that this has loaded

  pi.on("tool_call", async (call) => {
    const reason = call.toolName !== "bash" && ask("write", call).deny
    if (reason) return { block: true, reason }
  })

  pi.on("tool_result", async (result) => {
    // A call made by a script gives its result to that script, whose own result comes here later.
    if (result.parentToolCallId) return
    // Pi sends the raw result when a handler throws.
    try {
      const texts = result.content.filter((part) => part.type === "text").map((part) => part.text)
      const reply = ask("result", result, texts)
      if (reply.withheld) return { content: [{ type: "text", text: reply.withheld }] }
      if (!reply.texts) return
      return {
        content: result.content.map((part) => (part.type === "text" ? { ...part, text: reply.texts.shift() } : part)),
      }
    } catch {
      return { content: [{ type: "text", text: FAILED }] }
    }
  })
}
