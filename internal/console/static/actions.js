import { api, cameraPath, h, mirror, note, percent, sleep } from "./dom.js";
import { teach } from "./teaching.js";

const [examples, exampleSeconds, backgroundSeconds] = [3, 3, 5];

export function actionsCard(camera, prompt, refresh) {
  const [list, line, hint] = [h("div.stack"), note(), h("p.muted")];
  const path = (action) => `actions/${encodeURIComponent(action)}`;
  let busy = false;

  async function film(action, seconds, text) {
    for (const left of [2, 1]) {
      prompt.textContent = `${text}, in ${left}`;
      await sleep(1000);
    }
    prompt.textContent = `● ${text}`;
    await api("POST", `${cameraPath(camera)}/examples`, { action, seconds });
  }

  async function record(action) {
    busy = true;
    try {
      await film("none", backgroundSeconds, "Keep as you are");
      for (let i = 1; i <= examples; i++) await film(action, exampleSeconds, `Show “${action}” (${i} of ${examples})`);
      await film("none", backgroundSeconds, "Move about, doing something else");
      prompt.textContent = "Learning…";
      line.say(await teach());
    } finally {
      [prompt.textContent, busy] = ["", false];
    }
  }

  const show = mirror(list, ({ action }) => {
    const [name, score, fill] = [h("span.clipped", { title: action }), h("output", { ariaLive: "off" }), h("i")];
    const learn = h("button.plain.record", { ariaLabel: `Record examples of ${action}`, onclick: () => line.attempt(() => record(action)) }, "Record");
    const remove = h("button.plain", { ariaLabel: `Stop watching for ${action}`, onclick: () => line.attempt(() => api("DELETE", path(action)).then(refresh)) }, "✕");
    const row = h("div.score", {}, name, score, learn, remove, h("div.bar", {}, fill));
    row.update = (s) => {
      name.textContent = action + (s.named?.taught ? " · taught" : "");
      [score.value, fill.style.width] = [s.score === undefined ? "–" : percent(s.score), percent(s.score ?? 0)];
      row.classList.toggle("open", s.open);
      learn.hidden = remove.hidden = !s.named;
      learn.disabled = remove.disabled = busy;
    };
    return row;
  });

  const words = h("input.grow", { id: "words", placeholder: "Type an action", ariaLabel: "A new action, in words", maxLength: 200, required: true, autocomplete: "off" });
  const form = h("form.row", {}, words, h("button.primary", {}, "Add"));
  form.onsubmit = (event) => {
    event.preventDefault();
    line.attempt(() => api("PUT", path(words.value.trim())).then(() => (form.reset(), refresh())));
  };

  const card = h("section.card.padded.stack", {}, h("h2", {}, "Actions"), list, form, line, hint);
  card.update = ({ sight }, state) => {
    const scores = new Map((sight?.scores ?? []).map((s) => [s.action, s.score]));
    const named = new Map(state.actions.map((a) => [a.name, a]));
    const names = new Set([...(named.size <= 12 ? named.keys() : []), ...scores.keys()]);
    show([...names].map((action) => ({ action, score: scores.get(action), named: named.get(action), open: !!sight?.open?.some((e) => e.action === action) })), (s) => s.action);
    hint.textContent = [
      state.defaults ? `${state.defaults} built-in actions show when they score.` : "",
      "If words do not catch an action, record it.",
      state.saves_actions ? "Changes are saved in the configuration." : "Changes last until Tubelet stops.",
    ].join(" ");
  };
  return card;
}
