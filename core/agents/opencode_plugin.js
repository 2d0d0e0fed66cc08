// Hands OpenCode's events to Tidelamp in the shape of Claude Code's. It passes names and ids, never any text.
// HOOK_WORDS is a file below the home folder that holds this machine's command. Without it, nothing is sent.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";

const PATIENCE_MS = 3000;
const QUESTION = "AskUserQuestion";

// Events go one at a time, to keep their order. OpenCode waits for them only when it exits.
let sent = Promise.resolve();

function runHook(payload) {
  return new Promise((done) => {
    const [program, ...words] = readFileSync(`${homedir()}/${HOOK_WORDS}`, "utf8").split("\n");
    const options = { stdio: ["pipe", "ignore", "ignore"], windowsHide: true };
    const child = spawn(program, [...words, "--agent", "opencode"], options);
    setTimeout(() => child.kill("SIGKILL"), PATIENCE_MS).unref();
    child.on("error", done).on("exit", done);
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

export const Tidelamp = async ({ directory }) => {
  const parents = new Map(); // a subagent is a session with a parent
  const turns = new Map(); // of the sessions that are busy

  const mainSession = (id) => (parents.has(id) ? mainSession(parents.get(id)) : id);

  function send(id, event, fields) {
    const run = { session_id: mainSession(id), agent_id: parents.has(id) ? id : undefined };
    const payload = { hook_event_name: event, ...run, cwd: directory, pid: process.pid, ...fields };
    sent = sent.then(() => runHook(payload)).catch(() => {});
  }

  function sendCall(id, event, call) {
    send(id, event, { tool_name: turns.get(id).calls.get(call), tool_use_id: call });
  }

  function beginCall(id, call, tool) {
    if (turns.get(id)?.calls.set(call, tool)) sendCall(id, "PreToolUse", call);
  }

  function endCall(id, call, failed) {
    if (!turns.get(id)?.calls.has(call)) return;
    sendCall(id, failed ? "PostToolUseFailure" : "PostToolUse", call);
    turns.get(id).calls.delete(call);
  }

  function beBusy(id) {
    if (!turns.has(id)) {
      turns.set(id, { calls: new Map(), approvals: new Map() });
      send(id, parents.has(id) ? "SubagentStart" : "UserPromptSubmit");
    }
    turns.get(id).ending = "Stop"; // it may go on after an error or a refusal
  }

  function beIdle(id) {
    if (turns.has(id)) send(id, parents.has(id) ? "SubagentStop" : turns.get(id).ending);
    turns.delete(id);
  }

  function noteParent({ info }) {
    if (info.parentID) parents.set(info.id, info.parentID);
  }

  const handlers = {
    "session.created": noteParent,
    "session.updated": noteParent,
    "session.deleted": ({ info }) => info.parentID || send(info.id, "SessionEnd"),
    "session.status": ({ sessionID, status }) => (status.type === "idle" ? beIdle : beBusy)(sessionID),
    "session.error": ({ error }, turn) => {
      turn.ending = error?.name === "MessageAbortedError" ? "Interrupt" : "StopFailure";
    },
    "message.part.updated": ({ part }) => {
      const refused = turns.get(part.sessionID)?.ending === "Interrupt";
      if (part.state?.status === "error" && !refused) endCall(part.sessionID, part.callID, true);
    },
    "permission.asked": ({ id, sessionID, tool }, turn) => {
      turn.approvals.set(id, tool?.callID);
      sendCall(sessionID, "PermissionRequest", tool?.callID);
    },
    "permission.replied": ({ sessionID, requestID, reply }, turn) => {
      const call = turn.approvals.get(requestID);
      turn.approvals.delete(requestID);
      if (reply === "reject") turn.ending = "Interrupt";
      if (!turn.approvals.size) sendCall(sessionID, "PreToolUse", call); // the same call goes on
    },
    "question.asked": ({ sessionID, id }) => beginCall(sessionID, id, QUESTION),
    "question.replied": ({ sessionID, requestID }) => endCall(sessionID, requestID),
    "question.rejected": ({ sessionID, requestID }, turn) => {
      turn.ending = "Interrupt";
      endCall(sessionID, requestID);
    },
  };

  // An exception from here would fail the agent's tool call.
  const quietly = (handle) => async (input, output) => {
    try {
      handle(input, output);
    } catch {}
  };

  return {
    dispose: () => sent, // an exit that came before the turn's last event would look like a death
    event: quietly(({ event: { type, properties } }) => {
      handlers[type]?.(properties, turns.get(properties.sessionID));
    }),
    "tool.execute.before": quietly(({ sessionID, callID, tool }) => {
      if (tool !== "question") beginCall(sessionID, callID, tool);
    }),
    "tool.execute.after": quietly(({ sessionID, callID }, result) => {
      endCall(sessionID, callID, result?.metadata?.exit > 0);
    }),
  };
};
