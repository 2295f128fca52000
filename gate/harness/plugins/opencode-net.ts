// gate hook for OpenCode's tool results, format 1. `gate init` writes this file; edits are lost.
import { spawnSync } from "node:child_process"
import { homedir } from "node:os"

const FAILED = "gate: the net failed, so this result is withheld. A person can check it with 'gate validate'."

export const GateNet = async ({ directory }) => {
  process.env.GATE_NET = "opencode" // so the shell hook knows that this has loaded
  const errors = new Map() // what each failed call's text became, since every request holds them all again

  function ask(event, tool, args, texts) {
    const hook = spawnSync("/bin/sh", [`${homedir()}/.config/gate/hook.sh`, "opencode", event], {
      input: JSON.stringify({ tool_name: tool, tool_input: args ?? {}, cwd: directory, texts }),
      env: process.env,
      encoding: "utf8",
      timeout: 30000,
      maxBuffer: 1 << 28,
    })
    return hook.status === 0 ? JSON.parse(hook.stdout || "{}") : { withheld: FAILED, deny: hook.stderr || FAILED }
  }

  function redacted(tool, args, texts) {
    const reply = ask("result", tool, args, texts)
    return reply.texts ?? texts.map((text) => reply.withheld ?? text)
  }

  return {
    "tool.execute.before": async ({ tool }, { args }) => {
      const denial = tool !== "bash" && ask("write", tool, args).deny
      if (denial) throw new Error(denial)
    },

    // A built-in tool has `output`, and an MCP tool has `content`.
    "tool.execute.after": async ({ tool, args }, result) => {
      const parts = (result.content ?? []).map((part) => part.resource ?? part)
      const places = [[result, "output"], ...parts.map((part) => [part, "text"])].filter(
        ([holder, key]) => typeof holder[key] === "string",
      )
      const texts = places.map(([holder, key]) => holder[key])
      if (result.structuredContent !== undefined) texts.push(JSON.stringify(result.structuredContent))
      const done = redacted(tool, args, texts)
      places.forEach(([holder, key], at) => (holder[key] = done[at]))
      if (done[places.length] !== texts[places.length]) result.structuredContent = { text: done[places.length] }
    },

    // No hook is called after a call that fails or is interrupted.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const part of messages.flatMap((message) => message.parts)) {
        if (part.type !== "tool" || part.state.status !== "error") continue
        const { input, error, metadata } = part.state
        if (!errors.has(part.id)) errors.set(part.id, redacted(part.tool, input, [error, metadata?.output ?? ""]))
        const [text, output] = errors.get(part.id)
        part.state = { ...part.state, error: text, metadata: metadata?.output ? { ...metadata, output } : metadata }
      }
    },
  }
}
