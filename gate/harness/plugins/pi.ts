// gate hook for Pi, format 1. `gate init` writes this file; edits are lost.
import { spawnSync } from "node:child_process"
import { homedir } from "node:os"

export default function (pi) {
  pi.on("tool_call", async ({ toolName, input }) => {
    if (toolName !== "bash" && toolName !== "powershell") return
    const hook = spawnSync("/bin/sh", [`${homedir()}/.config/gate/hook.sh`, "pi"], {
      input: JSON.stringify({ tool_name: toolName, tool_input: { command: input.command } }),
      encoding: "utf8",
      timeout: 30000,
    })
    const failure = { deny: hook.stderr || "gate: the hook failed, so this command was not run." }
    const reply = hook.status === 0 ? JSON.parse(hook.stdout || "{}") : failure
    if (reply.deny) return { block: true, reason: reply.deny }
    if (reply.command) input.command = reply.command
  })
}
