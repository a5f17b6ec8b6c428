import { api, cameraPath, h, note, place } from "./dom.js";

const edges = ["Left", "Top", "Right", "Bottom"];

// areasCard edits a camera's zones and ignored areas: drawn on its frame, or typed. An ignored area has no name.
export function areasCard(camera, frame, refresh) {
  const [layer, list, line] = [frame.appendChild(h("div", { id: "areas" })), h("div.stack"), note()];
  let areas = [], known, edited = false, drawing, saves;

  function paint() {
    layer.replaceChildren(...areas.map(({ name, area }) => place(name === undefined ? h("div.box.ignored") : h("div.box", {}, name), area)));
    layer.classList.toggle("drawing", !!drawing);
    commit.hidden = !edited;
  }

  function change(rebuild) {
    edited = true;
    rebuild ? build() : paint();
  }

  function build() {
    list.replaceChildren(...areas.map((a) => {
      const title = a.name === undefined ? h("span", {}, "Ignored") : h("input", { value: a.name, ariaLabel: "The zone’s name", oninput: () => ((a.name = title.value), change()) });
      const remove = h("button.plain", { ariaLabel: "Remove this area", onclick: () => (areas.splice(areas.indexOf(a), 1), (drawing = null), change(true)) }, "✕");
      return h("div.area", {}, title, remove, ...edges.map((edge, i) => h("input", {
        type: "number", min: 0, max: 1, step: 0.01, value: a.area[i], ariaLabel: edge, title: edge,
        oninput: ({ target }) => ((a.area[i] = Number(target.value)), change()),
      })));
    }));
    paint();
  }

  function add(name) {
    areas.push((drawing = { name, area: [0.3, 0.3, 0.7, 0.7] }));
    line.say("Drag over the picture, or type the edges.");
    change(true);
  }

  layer.onpointerdown = (down) => {
    if (!drawing) return;
    const { left, top, width, height } = layer.getBoundingClientRect();
    const share = (v) => Math.round(100 * Math.min(Math.max(v, 0), 1)) / 100;
    const at = (e) => [share((e.clientX - left) / width), share((e.clientY - top) / height)];
    layer.setPointerCapture(down.pointerId);
    layer.onpointermove = (move) => {
      const [[x0, y0], [x1, y1]] = [at(down), at(move)];
      if (x0 !== x1 && y0 !== y1) drawing.area = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
      paint();
    };
    layer.onlostpointercapture = () => ((layer.onpointermove = null), build());
  };

  function finish(text) {
    [edited, drawing, known] = [false, null, null];
    line.say(text);
    refresh();
  }

  async function save() {
    const ignored = (a) => a.name === undefined;
    await api("PUT", `${cameraPath(camera)}/areas`, { zones: areas.filter((a) => !ignored(a)), ignore: areas.filter(ignored).map((a) => a.area) });
    finish(saves ? "Saved in the configuration." : "In force until Tubelet stops.");
  }

  const unused = (n = 1) => (areas.some((a) => a.name === `zone ${n}`) ? unused(n + 1) : `zone ${n}`);
  const commit = h("div.row", { hidden: true },
    h("button.primary", { id: "save", onclick: () => line.attempt(save) }, "Save"),
    h("button", { onclick: () => finish("") }, "Cancel"));
  const buttons = h("div.row", {},
    h("button", { id: "zone", onclick: () => add(unused()) }, "Draw a zone"),
    h("button", { id: "ignore", onclick: () => add() }, "Ignore an area"));
  const card = h("section.card.padded.stack", {}, h("h2", {}, "Zones and ignored areas"), list, buttons, commit, line);
  card.update = ({ zones, ignore }, state) => {
    saves = state.saves_cameras;
    if (edited || known === (known = JSON.stringify([zones, ignore]))) return;
    areas = [...zones, ...ignore.map((area) => ({ area }))];
    build();
  };
  return card;
}
