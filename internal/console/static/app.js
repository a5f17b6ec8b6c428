import { cameraPage } from "./camera.js";
import { api, count, h, mirror } from "./dom.js";
import { eventsPage } from "./events.js";
import { wallPage } from "./wall.js";
import { workersPage } from "./workers.js";

// A page is an element with update(state). It may have sights(), the cameras that it shows, a pace in
// milliseconds, and close().
let page, state, timer;
const showFaults = mirror(document.querySelector("#faults"), (text) => h("p", {}, text));

function route() {
  const [, name, camera] = location.hash.split("/");
  page?.close?.();
  if (name === "events") page = eventsPage();
  else if (name === "workers") page = workersPage();
  else if (camera) page = cameraPage(decodeURIComponent(camera), poll);
  else if (state.cameras.length === 1) page = cameraPage(state.cameras[0].name, poll);
  else page = wallPage();
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.dataset.page === (name || "cameras") ? "page" : null;
  document.querySelector("main").replaceChildren(page);
}

async function poll() {
  clearTimeout(timer);
  if (document.hidden && page) return;
  try {
    state = await api("GET", `state?${new URLSearchParams((page?.sights?.() ?? []).map((name) => ["sight", name]))}`);
    if (!page) route();
    const here = state.cameras.filter((c) => c.stats);
    document.querySelector("#summary").textContent = `${here.filter((c) => c.stats.state !== "offline").length} of ${count(here.length, "camera")} online`;
    document.querySelector("[data-page=workers]").hidden = !state.cluster;
    const unwatched = state.cluster?.unwatched.length ? [`No worker watches ${state.cluster.unwatched.join(", ")}.`] : [];
    showFaults([...state.faults, ...unwatched], String);
    page.update(state);
  } catch (error) {
    showFaults([`Tubelet does not answer, so this page is out of date: ${error.message}`], String);
  }
  clearTimeout(timer);
  timer = setTimeout(poll, page?.pace ?? 1000);
}

addEventListener("hashchange", () => state && (route(), poll()));
document.addEventListener("visibilitychange", poll);
poll();
