// The button that shares a match, at the move that is shown.

import { confirmOn, copy } from "./copy.js";
import { part } from "./dom.js";
import { _ } from "./language.js";

export function offerSharing(replay) {
  const button = part("share");
  // A page that is opened from a folder has no address that would work for anyone else.
  button.hidden = location.protocol === "file:";
  button.onclick = async () => {
    const url = location.origin + location.pathname + (replay.isAtLatest ? "" : `?move=${replay.shown}`);
    if (navigator.share && matchMedia("(pointer: coarse)").matches) {
      const failure = await navigator.share({ title: document.title, url }).catch((error) => error);
      if (!failure || failure.name === "AbortError") return;
    }
    await copy(url);
    confirmOn(button, _("Link copied"));
  };
}
