import { cameraPath, h, mirror, percent } from "./dom.js";

function workerCard(w) {
  const fill = h("i");
  fill.style.width = percent(Math.min(w.load, 1));
  const cameras = w.cameras.map((name) => {
    const reason = w.troubled?.[name];
    return h(`a.state.${reason ? "degraded" : "online"}`, { href: `#/${cameraPath(name)}` }, reason ? `${name} (${reason})` : name);
  });
  return h("section.card.padded.stack", {},
    h("div.row", {}, h("b.grow.clipped", {}, w.name), h("span.muted", {}, `${w.cameras.length} of ${w.capacity} cameras · load ${percent(w.load)}`)),
    h("div.bar", {}, fill),
    w.fault && h("p.error", {}, `It refused the configuration: ${w.fault}`),
    h("div.row", {}, ...cameras));
}

export function workersPage() {
  const page = h("div.wall");
  const show = mirror(page, workerCard);
  page.update = (state) => show(state.cluster?.workers ?? [], JSON.stringify);
  return page;
}
