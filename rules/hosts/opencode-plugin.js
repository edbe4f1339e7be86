// Written by `callgate install opencode`. It hands each tool call to the gate, and throws to deny.
import { spawn } from "node:child_process"

const COMMAND = "{command}"
const BLOCKS = true
const SECONDS = 30
// A reply that comes sooner is opencode's own, as under `run` or `--auto`.
const QUICKEST_PERSON_MS = 300

const consult = (payload) =>
  new Promise((resolve, reject) => {
    const hook = spawn(COMMAND, { shell: true })
    const deadline = setTimeout(() => (hook.kill(), reject(new Error("callgate gave no verdict in time"))), SECONDS * 1000)
    const said = { stdout: "", stderr: "" }
    for (const name in said) hook[name].on("data", (text) => (said[name] += text))
    hook.on("error", reject)
    hook.stdin.on("error", () => {})
    hook.on("close", (code) => {
      clearTimeout(deadline)
      code === 0 ? resolve(said.stdout) : reject(new Error(said.stderr || "callgate failed, so the call is blocked"))
    })
    hook.stdin.end(JSON.stringify(payload))
  }).then((stdout) => JSON.parse(stdout || "{}"))

export const Callgate = async ({ client, directory, worktree }) => {
  const allowed = new Set()
  const prompts = new Map()
  let servers = []
  let raisesPrompts = false

  return {
    // A plugin cannot raise a prompt for one call. So where the user has said nothing about the shell, every command
    // prompts, and those that the gate allows are answered here. A prompt of the user's own is never answered.
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {}).sort((a, b) => b.length - a.length)
      const own = JSON.stringify([config.permission ?? {}, config.agent ?? {}])
      raisesPrompts = BLOCKS && typeof config.permission !== "string" && !/"(bash|\*)":/.test(own) && !process.argv.includes("run")
      if (raisesPrompts) config.permission = { ...config.permission, bash: "ask" }
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const server = servers.find((name) => tool.startsWith(`${name.replace(/[^\w-]/g, "_")}_`))
      const reply = await consult({
        hook_event_name: raisesPrompts && tool === "bash" ? "beforeShellExecution" : "PreToolUse",
        session_id: sessionID,
        tool_use_id: callID,
        cwd: directory,
        root: worktree === "/" ? directory : worktree,
        tool_name: server ? `${server}/${tool.slice(server.length + 1)}` : tool,
        tool_input: args,
      }).catch((error) => (BLOCKS ? Promise.reject(error) : {}))
      const { permissionDecision, permissionDecisionReason } = reply.hookSpecificOutput ?? {}
      if (permissionDecision === "deny") throw new Error(permissionDecisionReason)
      if (permissionDecision === "allow") allowed.add(`${sessionID} ${callID}`)
    },

    event: async ({ event: { type, properties: { id, sessionID, tool, permission, always, requestID, reply } = {} } }) => {
      if (type === "permission.asked" && permission === "bash" && allowed.delete(`${sessionID} ${tool?.callID}`)) {
        await client.postSessionIdPermissionsPermissionId({ path: { id: sessionID, permissionID: id }, body: { response: "once" } })
      } else if (type === "permission.asked") {
        prompts.set(id, { callID: tool?.callID, shown: Date.now(), commands: permission === "bash" ? always : [] })
      } else if (type === "permission.replied" && prompts.has(requestID)) {
        const { callID, shown, commands } = prompts.get(requestID)
        // opencode gives the same reply to the session's other prompts, which the person has not seen.
        prompts.clear()
        if (Date.now() - shown < QUICKEST_PERSON_MS) return
        const answer = { once: "once", always: "always", reject: "no" }[reply]
        const told = await consult({ hook_event_name: type, session_id: sessionID, tool_use_id: callID, answer, commands }).catch(() => ({}))
        if (told.systemMessage) await client.tui.showToast({ body: { message: told.systemMessage, variant: "info" } })
      }
    },
  }
}
