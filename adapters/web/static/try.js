// Try it: the chat, its staff cards, and the workflow.

import { bubble, showStaffCards, userCard } from "./cards.js";
import { $, capital, h, prose, sync, TONES } from "./dom.js";
import { drawGraph, lightGraph } from "./graph.js";
import { get, post, randomId, visitor } from "./server.js";

const WAITS = { staff: "Waiting for staff", user: "Waiting for you", retry: "Waiting to retry" };

let chat = null;
let draft = [];
let failed = null;
let sending = Promise.resolve();

export function setUp(bot) {
  drawGraph($("graph"), bot.drawing);
  $("samples").append(...bot.samples.map((text) => h("button", { click: () => say(text) }, text)));
  $("contact").textContent = bot.contact_button;
  if (bot.staff !== "web") $("staff-place").textContent = `These also go to ${capital(bot.staff)}`;
  $("restart").addEventListener("click", () => say("/start"));
  $("text").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    $("composer").requestSubmit();
  });
  $("composer").addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = $("text").value;
    $("text").value = "";
    if (!text.trim()) return;
    const taken = await say(text, event.submitter?.value || "message");
    // Words that the bot did not get, or will not read, come back to be sent again.
    if (taken && text.trim().length <= bot.max_message_chars) return;
    $("text").value = [text, $("text").value].filter(Boolean).join("\n");
  });
}

export async function refresh() {
  const before = chat && openCards();
  chat = await get("chat", { visitor });
  if (chat.status !== "running") draft = [];
  showChat();
  showStaffCards($("staff-cards"), chat.cards);
  lightGraph($("graph"), chat);
  $("contact").hidden = !chat.contact;
  $("to-timeline").hidden = !chat.session;
  $("to-timeline").href = `#/operate?session=${chat.session}`;
  $("run-status").className = `pill ${TONES[chat.status] ?? ""}`;
  $("run-status").textContent =
    { new: "Not started", waiting: WAITS[chat.waits_for] }[chat.status] ?? capital(chat.status);
  if (before) follow(before, openCards());
}

const openCards = () => chat.cards.filter((card) => !card.outcome).map((card) => card.id);

/** A phone shows one panel at a time, so go to a new card, and back once all are decided. */
function follow(before, now) {
  const fresh = now.find((id) => !before.includes(id));
  const target = fresh ? $(`card-${fresh}`) : before.length && !now.length ? $("chat") : null;
  target?.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

export function showDraft(tree) {
  draft = tree;
  if (chat && tree.length) showChat(); // an emptied draft stays until its message has loaded
}

/** Messages leave in order, and one that failed keeps its id, since it may have arrived. */
function say(text, kind = "message") {
  const id = failed?.text === text ? failed.id : randomId();
  $("chat-scroll").scrollTop = $("chat-scroll").scrollHeight;
  sending = sending.then(async () => {
    const taken = await post("chat", { visitor, id, kind, text });
    failed = taken ? null : { text, id };
    return taken;
  });
  return sending;
}

function showChat() {
  const pane = $("chat-scroll");
  const following = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 60;
  const entries = [...chat.entries, ...chat.unread.map((text) => ({ from: "user", text, unread: true }))];
  $("welcome").hidden = entries.length > 0;
  sync($("messages"), entries, entry);
  const coming = draft.length ? [{ tree: draft }] : chat.status === "running" ? [{}] : [];
  sync($("coming"), coming, entry);
  if (following) pane.scrollTop = pane.scrollHeight;
}

function entry(said) {
  if (said.card) return userCard(said.card, (data) => say(data, "press"));
  if (said.tree) return h("div", { class: "bubble prose", dir: "auto" }, prose(said.tree));
  if (said.from) return bubble(said, "user");
  return h("div", { class: "bubble typing", role: "img", "aria-label": "Typing" }, [0, 1, 2].map(() => h("i", {})));
}
