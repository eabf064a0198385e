// Building elements. Strings only ever become text nodes, so nobody's words can be markup.

export const $ = (id) => document.getElementById(id);

export const h = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value || value === 0) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** Elements for Markdown that the server has parsed. */
export function prose(tree) {
  return tree.map((item) => {
    if (typeof item === "string") return item;
    const [tag, attributes, children] = item;
    const link = tag === "a" && { target: "_blank", rel: "noreferrer", title: attributes.href };
    return h(tag, { ...attributes, ...link }, prose(children));
  });
}

const sources = new WeakMap();

/** Show `items` in `parent`, leaving unchanged ones alone so that focus and selection survive. */
export function sync(parent, items, build) {
  const old = [...parent.children];
  const wanted = items.map((item) => {
    const source = JSON.stringify(item);
    const at = old.findIndex((element) => sources.get(element) === source);
    const element = at < 0 ? build(item) : old.splice(at, 1)[0];
    sources.set(element, source);
    return element;
  });
  const focused = document.activeElement;
  old.forEach((element) => element.remove());
  wanted.forEach((element, at) => {
    if (parent.children[at] !== element) parent.insertBefore(element, parent.children[at] ?? null);
  });
  if (!focused.isConnected) {
    // Focus goes to the rebuilt control, or else to the rebuilt item, so the keyboard keeps its place.
    const home = old.find((element) => element.contains(focused));
    (($(focused.id) ?? $(home?.id)) || parent.closest("[tabindex]"))?.focus({ preventScroll: true });
  }
}

export function time(iso, seconds = false) {
  const date = new Date(iso);
  const today = date.toDateString() === new Date().toDateString();
  const shown = date.toLocaleString([], {
    ...(!today && { month: "short", day: "numeric" }),
    hour: "numeric",
    minute: "2-digit",
    ...(seconds && { second: "2-digit" }),
  });
  return h("time", { class: "muted", datetime: iso, title: date.toLocaleString() }, shown);
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const facts = (pairs) =>
  h("dl", {}, pairs.flatMap(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]));

export const TONES = { running: "busy", waiting: "warn", completed: "good", failed: "bad" };

let toastTimer;

export function toast(text) {
  $("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").replaceChildren(), 6000);
}
