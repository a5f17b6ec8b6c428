import { api, count, h, mirror, note, percent } from "./dom.js";
import { teach } from "./teaching.js";

const when = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" });

function play(event) {
  const source = `evidence/${event.id}.mp4`;
  const line = h("span.grow.clipped", {}, `${event.action} on ${event.camera}`);
  const video = h("video", { src: source, poster: `evidence/${event.id}.jpg`, controls: true, autoplay: true, muted: true, playsInline: true });
  video.onerror = () => (line.textContent = "This browser cannot play the clip, or it has expired.");
  const close = h("button", { onclick: () => dialog.close(), autofocus: true }, "Close");
  const dialog = h("dialog.card", { onclose: () => dialog.remove() }, video, h("div.row.padded", {}, line, h("a", { href: source, download: "" }, "Download"), close));
  document.body.appendChild(dialog).showModal();
}

function eventRow(event, line, onMark) {
  const picture = event.snapshot && h("img", { src: `evidence/${event.id}.jpg`, alt: "", loading: "lazy", onerror: () => picture.remove() });
  const thumb = h("button.thumb", { disabled: !event.clip, ariaLabel: "Play the clip", onclick: () => play(event) }, picture, event.clip && h("span", {}, "▶"));
  const length = event.ended_at ? `${((new Date(event.ended_at) - new Date(event.started_at)) / 1000).toFixed(1)} s` : "going on";
  const details = [event.camera + (event.zone ? ` / ${event.zone}` : ""), when.format(new Date(event.started_at)), length, `peak ${percent(event.peak)}`];
  let verdict = event.verdict;
  const press = () => marks.forEach((b) => (b.ariaPressed = String(b.value === verdict)));
  const marks = [["right", "Right"], ["wrong", "Wrong"]].map(([value, text]) => h("button", {
    value, disabled: !event.ended_at || !event.clip,
    onclick: () => line.attempt(async () => {
      const next = verdict === value ? "" : value;
      line.say("Filing…");
      await api("PUT", `events/${event.position}/verdict`, { verdict: next });
      verdict = next;
      press();
      line.say("");
      await onMark();
    }),
  }, text));
  press();
  return h("div.event-row", {}, thumb, h("div", {}, h("b", {}, event.action), h("p.muted", {}, details.join(" · "))), h("div.row", {}, ...marks));
}

export function eventsPage() {
  const [list, line, filed] = [h("div.card"), note(), h("span.grow.muted")];
  const fields = {
    camera: h("select", {}, h("option", { value: "" }, "All")),
    action: h("input", { type: "search", placeholder: "All" }),
    since: h("input", { type: "datetime-local" }),
    until: h("input", { type: "datetime-local" }),
  };
  const [empty, older] = [h("p.muted", { hidden: true }, "No events."), h("button", { hidden: true }, "Older")];
  let events = [], next, pages = 0, asked = 0, answered = 0;

  async function countExamples() {
    const counts = Object.entries((await api("GET", "teaching")).examples);
    filed.textContent = counts.length ? `Filed: ${counts.map(([folder, n]) => `${count(n, "example")} of ${folder}`).join(", ")}.` : "Mark events right or wrong to file them as examples.";
  }
  const show = mirror(list, (event) => eventRow(event, line, countExamples));

  async function load(more) {
    const query = new URLSearchParams(more ? { before: next } : {});
    for (const [name, { value, type }] of Object.entries(fields)) if (value) query.set(name, type === "datetime-local" ? new Date(value).toISOString() : value);
    const mine = ++asked;
    const found = await api("GET", `events?${query}`).finally(() => answered++);
    if (mine !== asked) return;
    [events, next, pages] = [[...(more ? events : []), ...found.events], found.next, more ? pages + 1 : 1];
    show(events, (e) => e.position);
    [list.hidden, empty.hidden, older.hidden] = [!events.length, events.length > 0, !next];
  }
  older.onclick = () => line.attempt(() => load(true));

  const again = h("button.primary", { id: "teach" }, "Teach again");
  again.onclick = () => line.attempt(async () => {
    again.disabled = true;
    line.say("Learning from the examples. The cameras go on meanwhile.");
    line.say(await teach().finally(() => (again.disabled = false)));
  });

  const titles = { camera: "Camera", action: "Action", since: "From", until: "To" };
  const filters = h("div.row.filters", { onchange: () => line.attempt(load) }, ...Object.entries(fields).map(([name, field]) => h("label", {}, titles[name], field)));
  const page = h("div.stack", { pace: 2000 }, filters, h("div.card.padded.stack", {}, h("div.row", {}, filed, again), line), list, empty, older);
  page.update = async (state) => {
    for (const { name } of state.cameras) if (![...fields.camera.options].some((o) => o.value === name)) fields.camera.append(h("option", { value: name }, name));
    if (pages === 0) countExamples();
    if (pages <= 1 && answered === asked) await load().catch((error) => line.say(error.message, true));
  };
  return page;
}
