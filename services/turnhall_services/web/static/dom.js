// Builds elements. A string child is always a text node, so no user's text can become markup.

import { _ } from "./language.js";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, children);
  return element;
}

export const part = (id) => document.getElementById(id);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

// A published page has no server to find a rule, so it lists the links that it needs.
function ruleAddress(rule) {
  const listed = part("rule-links")?.children;
  if (!listed) return `/rule/${encodeURIComponent(rule)}`;
  return [...listed].find((link) => link.textContent === rule)?.getAttribute("href");
}

export const ruleLink = (rule) => rule && html("a", { class: "rule", href: ruleAddress(rule) }, rule);

export const signed = (number) => (number < 0 ? `−${-number}` : `+${number}`);

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const range = (length) => [...Array(length).keys()];

// Rows down and columns across.
export const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

// Asks in a modal dialog. Resolves to the pressed button's value, or "" if dismissed.
export function ask(title, ...content) {
  const cancel = html("button", { value: "" }, _("Cancel"));
  const form = html("form", { method: "dialog" }, html("h2", {}, title), content, cancel);
  const dialog = html("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}
