// Who this visitor is, and the requests to the server.
import { byId, pause } from "./elements.js";

// A site that adds "?PROLIFIC_PID=…" does not look whether the link has a "?" already.
const link = new Map([...new URLSearchParams(location.search.replaceAll("?", "&"))].map(([name, value]) => [name.toLowerCase(), value.trim()]));
const worker = link.get("prolific_pid") || link.get("workerid") || null;
export const isPreview = link.get("assignmentid") === "ASSIGNMENT_ID_NOT_AVAILABLE";
const TOKEN = `coopbench:${location.pathname}${worker ? `:${worker}` : ""}`;
const KEY = `${TOKEN}:key`;

// Where storage is blocked, the tab's history still keeps a value over a reload.
function kept(name) {
  try {
    return localStorage.getItem(name) ?? history.state?.[name];
  } catch {
    return history.state?.[name];
  }
}

function keep(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    history.replaceState({ ...history.state, [name]: value }, "");
  }
}

export const keepDraft = (name, during, value) => keep(`${TOKEN}:${name}`, JSON.stringify([kept(TOKEN) + during, value]));

export function draft(name, during) {
  const [when, value] = JSON.parse(kept(`${TOKEN}:${name}`) ?? "[]");
  return when === kept(TOKEN) + during ? value : null;
}

// One try. Null means that no answer came, or only a proxy's.
export async function attempt(path, body) {
  try {
    const response = await fetch(`api/${path}`, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${kept(TOKEN) ?? ""}` },
      signal: AbortSignal.timeout(20000),
    });
    if (response.status >= 500 || response.status === 429) throw new Error(response.statusText);
    const answer = { status: response.status, ...(await response.json()) };
    byId("connection").hidden = true;
    return answer;
  } catch {
    byId("connection").hidden = false;
    return null;
  }
}

// For requests that are safe to repeat, so that a lost connection or a restarted server only means waiting.
export async function insist(path, body) {
  for (;;) {
    const answer = await attempt(path, body);
    if (answer) return answer;
    await pause(1000);
  }
}

// The key is kept before it is sent, so a second click, a second tab or a lost reply joins the same person again.
export async function join(choices) {
  if (!kept(KEY)) keep(KEY, [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16).padStart(8, "0")).join(""));
  const submission = (worker && (link.get("session_id") || link.get("assignmentid"))) || null;
  const answer = await insist("join", { ...choices, worker, submission: /^[\w.:@-]{1,128}$/.test(submission) ? submission : null, key: kept(KEY) });
  if (answer.token) keep(TOKEN, answer.token);
  return answer;
}

export const mayHaveJoined = () => Boolean(worker || kept(KEY));
