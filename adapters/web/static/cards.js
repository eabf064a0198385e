// Requests as cards, for staff and for the person in the chat.

import { capital, facts, h, sync, time } from "./dom.js";
import { post } from "./server.js";

const KINDS = { unknown: "Outcome unknown", lock: "Locked" };
const OUTCOMES = { approve: "good", deny: "bad", failed: "bad" };

/** Unsent words by their field's id. A card is rebuilt whenever it changes, and they must last. */
const drafts = new Map();

export function userCard(card, press) {
  const buttons = (card.buttons ?? []).map((b) => button(b, () => press(b.data)));
  return frame(card, body(card), buttons.length > 0 && h("div", { class: "actions" }, buttons));
}

/** When cards move, clicks are ignored for a moment: one meant for a card must not hit the next. */
export function showStaffCards(parent, cards) {
  const moved = [...parent.children].some((old, at) => cards[at] && old.id !== `card-${cards[at].id}`);
  sync(parent, cards, staffCard);
  if (moved) parent.animate({ pointerEvents: ["none", "none"], opacity: [0.4, 1] }, 700);
}

function staffCard(card) {
  const order = (action, more) =>
    post("orders", { conversation: card.conversation, target: card.id, action, ...more });
  const actions = h("div", { class: "actions" });
  const asks = [];
  for (const b of card.buttons) {
    const decide = (text) => order("decide", { choice: b.choice, text });
    if (!b.prompt) {
      actions.append(button(b, () => decide("")));
      continue;
    }
    const form = field(`${b.choice}-${card.id}`, b.prompt, "Confirm", decide);
    form.hidden = !form.elements[0].value;
    asks.push(form);
    actions.append(button(b, () => (form.hidden = !form.hidden) || form.elements[0].focus()));
  }
  const tone = card.outcome ? "" : card.kind === "alert" ? "bad" : "warn";
  const kind = h("span", { class: `pill ${tone}` }, KINDS[card.kind] ?? capital(card.kind));
  const reply = (text) => order("reply", { text });
  const thread = card.thread?.map((said) => bubble(said, "staff")).reverse();
  return frame(
    card,
    h("header", {}, kind, h("span", { class: "muted" }, capital(card.channel ?? "")), time(card.opened)),
    body(thread ? { ...card, notes: [] } : card),
    thread?.length > 0 && h("div", { class: "messages" }, thread),
    thread && field(`reply-${card.id}`, "Write to them", "Reply", reply),
    card.buttons.length > 0 && actions,
    asks,
    !card.outcome && footer(card),
  );
}

/** A message in plain text, on the right if it is from `me`. */
export function bubble({ from, text, unread }, me) {
  const classes = `bubble plain ${from} ${from === me ? "mine" : ""} ${unread ? "unread" : ""}`;
  return h("div", { class: classes, dir: "auto", title: unread && "Not read yet" }, text);
}

function frame(card, ...parts) {
  const classes = `card ${card.buttons?.length ? "open" : ""}`;
  return h("article", { class: classes, id: `card-${card.id}`, tabindex: "-1" }, parts.flat());
}

function body({ title, fields = [], notes = [], status, outcome }) {
  return [
    h("h3", { dir: "auto" }, title),
    fields.length > 0 && facts(fields),
    ...notes.map((note) => h("p", { class: "note" }, note)),
    status && h("p", { class: `outcome ${OUTCOMES[outcome] ?? ""}` }, status),
  ];
}

function footer({ session, channel, expires }) {
  return h(
    "footer",
    { class: "muted" },
    h("span", {}, expires && ["Expires ", time(expires)]),
    channel && h("a", { href: `#/operate?session=${session}` }, "Timeline"),
  );
}

const button = ({ label, style }, click) => h("button", { class: style, click }, label);

function field(id, label, verb, send) {
  const input = h("input", {
    id,
    required: true,
    autocomplete: "off",
    value: drafts.get(id),
    input: () => drafts.set(id, input.value),
  });
  const write = (text) => {
    drafts.set(id, text);
    (document.getElementById(id) ?? input).value = text;
  };
  async function submit(event) {
    event.preventDefault();
    const text = input.value;
    write("");
    if (!(await send(text))) write(text);
  }
  return h("form", { submit }, h("label", { for: id, class: "muted" }, label), input, h("button", {}, verb));
}
