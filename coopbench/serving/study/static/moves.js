// The forms by which a move is made: typed, picked, or done with a card.
import { byId, el } from "./elements.js";
import { attempt, draft, keepDraft } from "./server.js";
import { asking, confirmation, form, holdTaps } from "./taps.js";

// What is typed lasts over a reload, for as long as `during` is the same.
function textField(id, during) {
  const input = el("input", { type: "text", id, required: true, autocomplete: "off", autocapitalize: id === "talk" ? "sentences" : "off" });
  input.value = draft(id, during) ?? "";
  input.addEventListener("input", () => keepDraft(id, during, input.value));
  return input;
}

// A move is tried once only. Otherwise one that was given up as lost could be played long after.
async function sendMove(turn, text, check = false) {
  const answer = await attempt("move", { turn, text, check });
  if (!answer) return { error: "That did not reach us. Please send it again." };
  return { query: answer.query, error: answer.status === 409 ? "" : answer.error };
}

// A turn is a message or a move, so a move would leave behind what has been typed.
const unsent = () => byId("talk")?.value.trim() && { error: "A turn is a message or a move. Send your message, or clear it first." };

function moveForm({ screen, turn, page }, picks) {
  const input = textField("move", [page, turn]);
  input.inputMode = screen?.numeric ? "numeric" : "text";
  // Beside a chat there is no room for a label, so the button has it.
  const verb = screen?.talk || picks.isGrid ? screen.label : "Send";
  const button = el("button", { id: "send" }, verb);
  const send = async () => {
    const text = picks.most ? picks.text : input.value;
    if (!text) return { error: "Choose a card first." };
    if (picks.needsAll && picks.cards.length < picks.most) return { error: `Choose ${picks.most} in all, one in each row.` };
    if (unsent()) return unsent();
    button.textContent = "Sending…";
    const answer = await sendMove(turn, text, true);
    if (answer.query) node.closest("footer").append(confirmation(answer.query, "Send anyway", () => sendMove(turn, text)));
    button.textContent = verb;
    return answer;
  };
  const field = picks.most ? picks.echo : input;
  input.ariaLabel = screen?.label ?? "Your move";
  const label = verb === "Send" && el("label", { htmlFor: field.id }, input.ariaLabel);
  const node = form(send, label, el("div", { className: "entry" }, field, button));
  // What was said of the last try does not hold for another.
  picks.onchange = input.oninput = () => {
    document.querySelector(".confirm")?.remove();
    node.querySelector("#error").replaceChildren();
  };
  return el("div", { className: "move" }, node);
}

// It says what to tap, until a card is tapped. Then it has what can be done with that card.
function actionForm({ screen, turn }, picks) {
  const panel = el("div", { className: "actions" });
  picks.onopen = (card) => {
    const buttons = card?.actions.map(({ label, reply }) => el("button", { className: "action", value: reply }, label));
    const advice = buttons?.length ? el("div", { className: "entry" }, buttons) : el("p", { className: "advice" }, screen.label);
    panel.replaceChildren(...[card && el("p", { id: "detail" }, card.detail), advice].filter(Boolean));
    holdTaps();
  };
  picks.onopen(null);
  return form((button) => sendMove(turn, button.value), panel);
}

function talkForm({ screen, turn, page }) {
  const input = Object.assign(textField("talk", [page, turn]), { placeholder: screen.talk, ariaLabel: screen.talk });
  return form(() => sendMove(turn, `Message: ${input.value}`), el("div", { className: "entry" }, input, el("button", { id: "say" }, "Send")));
}

// A screen with buttons or actions, and no cards to pick, has no other move to type.
export function forms(state, picks) {
  const { talk, buttons = [], groups = [] } = state.screen ?? {};
  const hasActions = groups.some((group) => group.cards.some((card) => card.actions.length));
  const single = (reply) => asking({ className: "single" }, reply, "Are you sure? It cannot be undone.", () => unsent() || sendMove(state.turn, reply));
  const move = (picks.most > 0 || !(buttons.length || hasActions)) && moveForm(state, picks);
  return [talk && talkForm(state), hasActions && actionForm(state, picks), el("div", { className: "choices" }, move, buttons.map(single))];
}
