// Drags a tile with a mouse, a pen or a finger. HTML's own dragging does not work by touch.

import { html } from "../dom.js";

const MIN_DRAG_PX = 6;

// Calls `onDrop` with the last pointer event if the pointer has moved, and else `onTap`.
export function startDrag(down, face, onDrop, onTap) {
  if (down.button !== 0) return;
  const ghost = html("span", { class: "rack-tile ghost" }, face);
  const listening = new AbortController();
  const on = (type, handle) => addEventListener(type, handle, { signal: listening.signal });
  const stop = () => {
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
