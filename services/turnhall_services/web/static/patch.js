// Brings a page up to date with a fresh copy, and leaves alone whatever its reader has done to it.
//
// Forms, their fields, sections that open, and elements with an id are matched by what they are, not
// by where they stand. So they keep their nodes, and with them their text, choice, file and focus.

const IDENTIFIED = "[id], form, details, input, select, textarea, button, option, .refusal";
// These differ from one copy of a form to the next.
const TOKENS = ["csrf", "request_id"];
const READERS_ATTRIBUTES = ["open", "checked", "selected", "aria-invalid"];

const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
// A field that is called "id" or "action" hides its form's property of that name.
const attribute = (node, name) => node.getAttribute(name) ?? "";

function identity(node) {
  if (!isElement(node) || !node.matches(IDENTIFIED)) return "";
  if (attribute(node, "id")) return `#${attribute(node, "id")}`;
  const parts = [node.nodeName, attribute(node, "name"), attribute(node, "type")];
  if (node.matches("form")) {
    const hidden = [...node.querySelectorAll("[type=hidden]")].filter(({ name }) => !TOKENS.includes(name));
    parts.push(attribute(node, "action"), ...hidden.map(({ value }) => value));
  } else if (node.matches("details")) {
    const form = node.querySelector("form");
    parts.push(form ? identity(form) : node.querySelector("summary")?.textContent);
  } else if (node.matches("button, option, [type=checkbox], [type=radio]")) {
    parts.push(node.value);
  }
  return parts.join(" ");
}

// An element's own identity; or, for a mere container, those of the outermost such elements in it.
function marks(node) {
  if (!isElement(node)) return [];
  if (node.matches(IDENTIFIED)) return [identity(node)];
  if (!node.querySelector(IDENTIFIED)) return [];
  return [...node.children].flatMap(marks).map((mark) => `${node.nodeName} ${mark}`);
}

// For each fresh node, the shown one that stands for it, if any does.
function counterparts(shown, fresh) {
  const free = new Set(shown);
  const byKey = new Map();
  const plainKey = (node) => (identity(node) ? [] : [node.nodeName]);
  for (const node of shown) {
    for (const key of [...marks(node), ...plainKey(node)]) {
      if (!byKey.has(key)) byKey.set(key, []);
      byKey.get(key).push(node);
    }
  }
  const take = (keys) => {
    for (const key of keys) {
      const queue = byKey.get(key) ?? [];
      while (queue.length) {
        const node = queue.shift();
        if (free.delete(node)) return node;
      }
    }
  };
  const marked = fresh.map((node) => take(marks(node)));
  return fresh.map((node, index) => marked[index] ?? take(plainKey(node)));
}

// A fresh copy has no refusal. And if a choice that is no longer offered went, another would
// silently take its place.
const stays = (node) => isElement(node) && node.matches(".refusal, :has(.refusal), option:checked");

function patchAttributes(shown, fresh) {
  const isReaders = (name) => READERS_ATTRIBUTES.includes(name) || (name === "value" && shown.matches("input"));
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !isReaders(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value && !isReaders(name)) shown.setAttribute(name, value);
  }
}

class Patcher {
  constructor(shown, fresh) {
    const [before, after] = [shown, fresh].map((root) => Map.groupBy(root.querySelectorAll("form, details"), identity));
    const inBothOnce = [...before].filter(([key, nodes]) => nodes.length === 1 && after.get(key)?.length === 1);
    this.movable = new Map(inBothOnce.map(([key, [node]]) => [key, node]));
  }

  patch(shown, fresh) {
    if (!isElement(shown)) {
      if (shown.data !== fresh.data) shown.data = fresh.data;
    } else if (!shown.hasAttribute("data-keep") && !shown.isEqualNode(fresh)) {
      patchAttributes(shown, fresh);
      const chosen = [...(shown.matches("select") ? shown.selectedOptions : [])];
      if (!shown.matches("textarea")) this.patchChildren(shown, fresh);
      for (const option of chosen) option.selected ||= true;
    }
  }

  patchChildren(shown, fresh) {
    const [before, after] = [[...shown.childNodes], [...fresh.childNodes]];
    const matched = counterparts(before, after);
    const kept = new Set(matched);
    for (const node of before) if (!kept.has(node) && !stays(node)) node.remove();
    let next = shown.firstChild;
    for (const [index, counterpart] of matched.entries()) {
      while (next && !kept.has(next)) next = next.nextSibling;
      const node = counterpart ?? after[index];
      // Moving an element would close its open list, so the others move round the focused one.
      if (node === next || counterpart?.contains(document.activeElement)) next = node.nextSibling;
      else shown.insertBefore(node, next);
    }
    after.forEach((node, index) => (matched[index] ? this.patch(matched[index], node) : this.adopt(node)));
  }

  // A new part of the page may hold a form or a section that was elsewhere until now.
  adopt(fresh) {
    const known = this.movable.get(identity(fresh));
    if (known) {
      fresh.replaceWith(known);
      this.patch(known, fresh);
    } else if (isElement(fresh) && fresh.querySelector("form, details")) {
      [...fresh.children].forEach((child) => this.adopt(child));
    }
  }
}

export function patch(shown, fresh) {
  const focused = document.activeElement;
  new Patcher(shown, fresh).patch(shown, fresh);
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}
