// The participant's page. All text goes in as text nodes, never as markup.
const main = document.querySelector("main");
const byId = (id) => document.getElementById(id);
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const KEY = `coopbench:${location.pathname}`;
let deadline = null;

function el(tag, attributes, ...children) {
  const node = Object.assign(document.createElement(tag), attributes);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

// Every request is safe to repeat, so a lost connection or a restarted server only means waiting.
async function api(path, body) {
  for (;;) {
    try {
      const response = await fetch(`api/${path}`, {
        method: body ? "POST" : "GET",
        body: body && JSON.stringify(body),
        headers: { "Content-Type": "application/json", Authorization: `Bearer ${localStorage[KEY] ?? ""}` },
        signal: AbortSignal.timeout(20000),
      });
      if (response.status < 500 && response.status !== 429) {
        const data = await response.json();
        byId("connection").hidden = true;
        return { status: response.status, ...data };
      }
    } catch {
      byId("connection").hidden = false;
    }
    await pause(1000);
  }
}

function show(title, ...content) {
  main.replaceChildren(el("h1", { tabIndex: -1 }, title), el("div", {}, ...content));
  (main.querySelector("input[type=text]:enabled") ?? main.querySelector("h1")).focus();
}

function form(action, ...content) {
  const error = el("p", { id: "error", role: "alert" });
  const node = el("form", {}, ...content, error);
  let busy = false;
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    const answer = await action();
    error.textContent = answer.status === 409 ? "" : (answer.error ?? "");
    busy = false;
  };
  return node;
}

async function welcome() {
  const about = await api("about");
  if (!about.open) return new Promise(() => show("This study is closed", el("p", {}, "It is taking no more participants.")));
  const agree = el("input", { type: "checkbox", required: true });
  await new Promise((joined) => {
    const join = async () => {
      const answer = await api("join", { consent: agree.checked });
      if (answer.token) joined((localStorage[KEY] = answer.token));
      return answer;
    };
    show(
      "A game of cooperation",
      el("p", {}, about.summary),
      el("p", {}, `You will play ${about.episodes === 1 ? "once" : `${about.episodes} times`}. Your moves are stored under a pseudonym.`),
      about.patience && el("p", {}, `Other people will wait for you, so you have ${about.patience} seconds for each move.`),
      about.consent && el("div", { className: "text" }, about.consent),
      form(join, about.consent && el("label", {}, agree, "I have read this, and I agree."), el("button", {}, "Start")),
    );
  });
}

function board(screen, open) {
  const cards = screen.cards.map((word) => {
    const marked = screen.marked.includes(word);
    const face = { className: marked ? "card marked" : "card" };
    if (!screen.pick) return el("div", face, word, marked && el("small", {}, "target"));
    const card = el("button", { ...face, type: "button", value: word, ariaPressed: "false", disabled: !open }, word);
    card.onclick = () => {
      card.ariaPressed = String(card.ariaPressed === "false" && picked().length < screen.pick);
    };
    return card;
  });
  return el("div", { className: "board" }, cards);
}

const picked = () => [...main.querySelectorAll("[aria-pressed=true]")].map((card) => card.value);

function history(screen) {
  const row = (tag) => (cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("table", {}, el("thead", {}, row("th")(screen.columns)), el("tbody", {}, screen.rows.map(row("td"))));
}

function playing({ screen, messages, turn, role, partners }) {
  const company = partners && Object.entries(partners).map(([name, count]) => (count > 1 ? `${name} (${count})` : name));
  const said = messages.map((message) => el("div", { className: `text ${message.role}` }, message.content));
  const input = el("input", { type: "text", id: "move", required: true, maxLength: 500, autocomplete: "off", disabled: !turn });
  input.inputMode = screen?.numeric ? "numeric" : "text";
  const send = async () => {
    if (screen?.pick && !picked().length) return { error: "Choose at least one card." };
    return api("move", { turn, text: screen?.pick ? picked().join(", ") : input.value });
  };
  const button = el("button", { id: "send", disabled: !turn }, "Send");
  const entry = screen?.pick ? button : [el("label", { htmlFor: "move" }, screen?.label ?? "Your move"), el("div", { className: "entry" }, input, button)];
  show(
    screen?.title ?? `You are the ${role}`,
    company && el("p", { className: "soft" }, `Playing with: ${company.join(", ")}`),
    screen ? [el("p", {}, screen.text), screen.cards.length > 0 && board(screen, turn), screen.rows.length > 0 && history(screen)] : said,
    messages.length > 0 && form(send, entry),
    el("p", { id: "status", className: "soft" }, !turn && "Waiting for the others…"),
    screen && el("details", {}, el("summary", {}, "The full rules"), said),
  );
}

const proceed = (label) => form(() => api("proceed", {}), el("button", { id: "proceed" }, label));
const phases = {
  playing,
  lobby: (state) =>
    show("Waiting for other players", el("p", {}, `${state.waiting} of ${state.needed} are here. Please keep this page open.`), state.may_stop && proceed("Stop waiting, and finish")),
  result: (state) => show("The game is over", el("p", { id: "verdict" }, state.verdict), proceed("Continue")),
  done: (state) => show("Thank you", el("p", {}, "You have finished."), state.code && [el("p", {}, "Your completion code:"), el("code", {}, state.code)]),
  absent: () => show("You were away too long", el("p", {}, "The other players could not wait, so the study has ended for you.")),
};

setInterval(() => {
  const left = deadline && Math.max(0, Math.round((deadline - Date.now()) / 1000));
  if (deadline && left <= 60) byId("status").textContent = `${left} seconds left`;
}, 500);

for (let seen = "", drawn = ""; ; ) {
  const { status, version, seconds, ...state } = await api(`state?seen=${seen}`);
  if (status === 401) {
    deadline = null;
    await welcome();
    continue;
  }
  seen = version;
  deadline = state.turn && seconds ? Date.now() + 1000 * seconds : null;
  // Drawing the same state again would throw away what the person is typing.
  if (drawn !== (drawn = JSON.stringify(state))) {
    byId("name").textContent = `You are ${state.name}`;
    byId("progress").textContent = state.episodes > 1 && state.episode ? `Part ${state.episode} of ${state.episodes}` : "";
    phases[state.phase](state);
  }
  if (state.phase === "done" || state.phase === "absent") break;
}
