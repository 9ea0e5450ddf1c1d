// Drags a tile with a mouse, a pen or a finger. HTML's own dragging does not work by touch.

import { html } from "../dom.js";

const MIN_DRAG_PX = 10;
let isHeld = false;

// A finger on a tile in this element neither scrolls the page nor clicks. `touch-action` does nothing
// inside an SVG, and the click that follows a tap would land on any dialog that the tap has opened.
export function allowDragging(element) {
  element.addEventListener("touchstart", (event) => isHeld && event.cancelable && event.preventDefault(), { passive: false });
}

// Calls `onDrop` with the last pointer event if the pointer has moved, and else `onTap`.
export function startDrag(down, face, onDrop, onTap) {
  if (down.button !== 0 || !down.isPrimary) return;
  isHeld = true;
  const ghost = html("span", { class: "rack-tile ghost" }, face);
  const listening = new AbortController();
  const on = (type, handle) =>
    addEventListener(type, (event) => event.pointerId === down.pointerId && handle(event), { signal: listening.signal });
  const stop = () => {
    isHeld = false;
    listening.abort();
    ghost.remove();
  };
  on("pointermove", ({ clientX, clientY }) => {
    if (Math.hypot(clientX - down.clientX, clientY - down.clientY) > MIN_DRAG_PX) document.body.append(ghost);
    Object.assign(ghost.style, { left: `${clientX}px`, top: `${clientY}px` });
  });
  on("pointerup", (up) => {
    const hasMoved = ghost.isConnected;
    stop();
    hasMoved ? onDrop(up) : onTap();
  });
  on("pointercancel", stop);
}
