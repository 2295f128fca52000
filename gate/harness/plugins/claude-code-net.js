// gate hook for Claude Code's tool results, format 1. `gate init` writes this file; edits are lost.
// A mod, because a settings hook cannot replace what a failed call or a skill's command prints.
const FAILED = "gate: the net failed, so this result is withheld. A person can check it with 'gate validate'."
const MAY_HOLD_A_PLACEHOLDER = /(:|%3A)[0-9a-f]{16}/i
const ATTACHED_DATA = /file|selected_lines|mcp_resource|task_|diagnostics/
const MAX_CALLS = 1000

const calls = new Map() // by id, until their results come

async function ask($, event, payload) {
  const filter = `${await $.env.get("HOME")}/.config/gate/hook.sh`
  const stdin = JSON.stringify({ ...payload, cwd: await $.session.cwd() })
  const hook = await $.process.run(["/bin/sh", filter, "claude-code", event], { stdin })
  if (hook.exitCode !== 0) throw new Error(FAILED)
  return JSON.parse(hook.stdout || "{}")
}

async function redacted($, call, texts) {
  const reply = await ask($, "result", { ...call, texts })
  return reply.texts ?? texts.map((text) => reply.withheld ?? text)
}

// The same blocks, with `change` applied to their texts.
async function changed(content, change) {
  if (typeof content === "string") return (await change([content]))[0]
  const texts = (content ?? []).filter((block) => block.type === "text").map((block) => block.text)
  const done = texts.length ? await change(texts) : []
  return content?.map((block) => (block.type === "text" ? { ...block, text: done.shift() } : block))
}

// What people type is theirs to send. Skills are seen to below.
function holdsData({ door, origin, message }) {
  if (door === "attachment") return ATTACHED_DATA.test(message.name)
  if (door === "tool-message") return origin.tool !== "Skill"
  if (door === "command") return JSON.stringify(message.content).includes("<bash-stdout>")
  return door === "tool-result" || (door !== "queue" && origin.kind === "task-notification")
}

// A mentioned file comes as a Read that was never called.
function callBehind({ message }) {
  const path = JSON.stringify(message.content).match(/(?:file_path\\":\\"|Note: )(\/.*?)(?:\\"| was modified)/)?.[1]
  const isFile = path && /file/.test(message.name)
  return isFile ? { tool_name: "Read", tool_input: { file_path: path } } : { tool_name: "message", tool_input: {} }
}

async function rewritten(row, change) {
  const content = []
  for (const block of await changed(row.message.content, (texts) => change(callBehind(row), texts))) {
    if (block.type !== "tool_result") {
      content.push(block)
      continue
    }
    const call = calls.get(block.tool_use_id) ?? { tool_name: "message", tool_input: {} }
    calls.delete(block.tool_use_id)
    content.push({ ...block, content: await changed(block.content, (texts) => change(call, texts)) })
  }
  const isSame = JSON.stringify(content) === JSON.stringify(row.message.content)
  return isSame ? row : { ...row, message: { ...row.message, content } }
}

export const register = (on) => {
  on("session.start", async ($, e, next) => {
    await $.env.set("GATE_NET", "claude-code") // so the shell hook knows that this has loaded
    return next(e)
  })

  on("tool.call", async ($, e, next) => {
    const { tool, tool_use_id, ...input } = e
    const call = { tool_name: tool, tool_input: input }
    calls.set(tool_use_id, call)
    if (calls.size > MAX_CALLS) calls.delete(calls.keys().next().value)
    if (!MAY_HOLD_A_PLACEHOLDER.test(JSON.stringify(input))) return next(e)
    const denial = (await ask($, "write", call)).hookSpecificOutput?.permissionDecisionReason
    return denial ? { deny: denial } : next(e)
  }).catch(($, e, next) => (next.called ? next(e) : { deny: "gate: the hook failed, so this call was not made." }))

  on("session.append", async ($, e, next) =>
    next(holdsData(e) ? await rewritten(e, (call, texts) => redacted($, call, texts)) : e),
  ).catch(async ($, e, next) =>
    next(next.called || !holdsData(e) ? e : await rewritten(e, (_, texts) => texts.map(() => FAILED))),
  )

  on("skill.prompt", async ($, e, next) => {
    const { text } = await next(e)
    if (e.source === "built-in") return { text }
    return { text: (await redacted($, { tool_name: "Skill", tool_input: { path: e.path } }, [text]))[0] }
  }).catch(() => ({ text: FAILED }))
}
