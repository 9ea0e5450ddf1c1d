// Talks to the JSON API and its event streams.

import { _ } from "./language.js";

const RECONNECT_MS = 1000;
const AFTER_ALL_MOVES = 2 ** 31 - 1;

const apiError = (status, message) => Object.assign(new Error(message), { status });

export async function api(path, { seatToken, body } = {}) {
  const headers = {};
  if (seatToken) headers["X-Seat-Token"] = seatToken;
  if (body) headers["Content-Type"] = "application/json";
  const options = { headers, method: body ? "POST" : "GET", body: body && JSON.stringify(body) };
  let response, reply;
  try {
    response = await fetch(`/api/v1${path}`, options);
    reply = await response.json();
  } catch {
    throw apiError(503, _("The hall can't be reached. Try again in a moment."));
  }
  if (!response.ok) throw apiError(response.status, reply.error.message);
  return reply;
}

// A match as it stands, without its rulings.
export const fetchLatest = async (id, seatToken) => (await api(`/matches/${id}?after_move=${AFTER_ALL_MOVES}`, { seatToken })).match;

// A page that is no longer the viewer's to see, as after a token is revoked, must not stay up.
export function reloadIfGone(response) {
  if (response.status === 404) location.reload();
}

// Follows a stream until it ends or the returned function is called. `path()` says where to resume.
// A hidden tab lets go of its stream, since a browser opens only six connections to a site.
export function follow(path, onEvent) {
  let source, timer;
  const disconnect = () => {
    source?.close();
    clearTimeout(timer);
    document.body.classList.remove("offline");
  };
  const connect = () => {
    disconnect();
    if (document.hidden) return;
    source = new EventSource(`/api/v1${path()}`);
    source.onmessage = (event) => onEvent(JSON.parse(event.data));
    source.addEventListener("end", stop);
    // EventSource itself gives up for good after one answer of 503.
    source.onerror = () => {
      const wasRefused = source.readyState === EventSource.CLOSED;
      if (wasRefused) fetch(location.href, { method: "HEAD" }).then(reloadIfGone, () => {});
      disconnect();
      document.body.classList.add("offline");
      timer = setTimeout(connect, RECONNECT_MS * (1 + Math.random()));
    };
  };
  const stop = () => {
    disconnect();
    document.removeEventListener("visibilitychange", connect);
  };
  document.addEventListener("visibilitychange", connect);
  connect();
  return stop;
}
