// Runs on every page: shows local times, and refreshes a page that is marked as live.

import "./fragment.js";
import { pause } from "./dom.js";
import { setUpForms } from "./forms.js";
import { follow, reloadIfGone } from "./hall.js";
import { locale } from "./language.js";
import { patch } from "./patch.js";

const REFRESH_MS = 1000;
const main = document.querySelector("main");
const timeFormat = new Intl.DateTimeFormat(locale, {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});
const zoneName = new Intl.DateTimeFormat(locale, { timeZoneName: "longGeneric" })
  .formatToParts().find(({ type }) => type === "timeZoneName").value;

function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = timeFormat.format(new Date(time.dateTime));
  }
  for (const zone of root.querySelectorAll("[data-time-zone]")) {
    zone.textContent = zoneName;
  }
}

async function refresh() {
  try {
    const response = await fetch(location.href, { headers: { "X-Refresh": "1" } });
    if (!response.ok) return reloadIfGone(response);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    localiseTimes(page);
    patch(main, page.querySelector("main"));
  } catch {
    // The next round tries again.
  }
}

async function poll() {
  // A tournament's page asks for polling only while it runs, which may be later.
  while (main.dataset.pollMs || main.dataset.tournament) {
    await pause(Number(main.dataset.pollMs ?? REFRESH_MS));
    if (main.dataset.pollMs && !document.hidden) await refresh();
  }
}

// Standings can trail an event, so the page is fetched until it shows what the last one said.
function followTournament(id) {
  let wanted;
  let isRefreshing = false;
  follow(
    () => `/tournaments/${id}/events`,
    async ({ state, games, entrant_count, awaits_checks, held_stage, past_deadline }) => {
      wanted = `${state} ${games} ${entrant_count} ${awaits_checks} ${held_stage} ${past_deadline}`;
      if (isRefreshing) return;
      isRefreshing = true;
      while (main.dataset.progress !== wanted && !document.hidden) {
        await refresh();
        await pause(REFRESH_MS);
      }
      isRefreshing = false;
    },
  );
}

setUpForms();
// Following the link would replace the address's fragment, which may hold a seat.
document.getElementById("skip").onclick = (event) => {
  event.preventDefault();
  main.focus();
};
localiseTimes(document);
if (main.dataset.tournament) followTournament(main.dataset.tournament);
poll();
