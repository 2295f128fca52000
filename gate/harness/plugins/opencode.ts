// gate hook for OpenCode, format 1. `gate init` writes this file; edits are lost.
import { spawnSync } from "node:child_process"
import { homedir } from "node:os"

export const Gate = async () => ({
  "tool.execute.before": async (call, { args }) => {
    if (call.tool !== "bash") return
    const hook = spawnSync("/bin/sh", [`${homedir()}/.config/gate/hook.sh`, "opencode"], {
      input: JSON.stringify({ tool_input: { command: args.command } }),
      encoding: "utf8",
      timeout: 30000,
    })
    // Throwing is the only way to stop the call.
    if (hook.status !== 0) throw new Error(hook.stderr || "gate: the hook failed, so this command was not run.")
    const reply = JSON.parse(hook.stdout || "{}")
    if (reply.deny) throw new Error(reply.deny)
    if (reply.command) args.command = reply.command
  },
})
