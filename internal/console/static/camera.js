import { actionsCard } from "./actions.js";
import { areasCard } from "./areas.js";
import { h, note } from "./dom.js";
import { screen, stateDot, timeline } from "./screen.js";
import { sendCamera } from "./sender.js";

export function cameraPage(name, refresh) {
  const [view, recent, dot, line] = [Object.assign(screen(name), { fluent: true }), timeline(), stateDot(), note()];
  const prompt = view.appendChild(h("p.prompt.note", { ariaLive: "assertive" }));
  const legend = h("span.legend.muted", { hidden: true }, h("i.fine"), "fine", h("i.coarse"), "coarse", h("i"), "held");
  const patches = h("button", { id: "patches", ariaPressed: "false" }, "Patches");
  patches.onclick = () => {
    legend.hidden = view.grid.hidden = !view.grid.hidden;
    patches.ariaPressed = String(!legend.hidden);
  };
  const send = h("button.primary", { id: "send", hidden: true }, "Use this device’s camera");
  let tried = false;
  send.onclick = () => line.attempt(() => sendCamera(name));
  const there = h("a", { hidden: true }, "Open its worker’s console");

  const [actions, areas] = [actionsCard(name, prompt, refresh), areasCard(name, view.frame, refresh)];
  const bar = h("div.row", {}, h("h1", {}, name), dot, h("span.grow"), there, send, legend, patches);
  const page = h("div.single", { pace: 200 }, h("section.card", {}, view, recent, h("div.padded.stack", {}, bar, line)), h("div.stack", {}, actions, areas));
  page.sights = () => [name];
  page.update = (state) => {
    const camera = state.cameras.find((c) => c.name === name);
    if (!camera) return line.say("The configuration has no such camera.", true);
    for (const part of [view, dot, actions, areas]) part.update(camera, state);
    recent.update(camera.sight?.timeline);
    const address = !camera.stats && state.cluster?.workers.find((w) => w.cameras.includes(name))?.console;
    Object.assign(there, { hidden: !/^https?:/.test(address), href: /^https?:/.test(address) ? `${address}/${location.hash}` : "" });
    send.hidden = !camera.browser || camera.stats?.state !== "offline";
    if (!send.hidden && state.demo && !tried) send.click();
    tried = true;
  };
  return page;
}
