import { cameraPath, h, mirror, percent, place } from "./dom.js";

const grains = { f: "#22c55e59", c: "#f59e0b59" };
// A score under this is not worth a label.
const faint = 0.2;

// screen is a camera's picture with its labels. A new picture is asked for at most once in a pace.
export function screen(name) {
  const picture = h("img", { alt: `What ${name} sees`, hidden: true, draggable: false });
  const [grid, boxes, message, labels] = [h("canvas", { hidden: true }), h("div"), h("p"), h("div.labels")];
  const frame = h("div.frame", {}, picture, grid, boxes);
  const root = h("div.screen", { frame, grid, fluent: false, pace: 0 }, frame, message, labels);
  const showLabels = mirror(labels, () => {
    const chip = h("span.clipped");
    chip.update = ({ action, score, open }) => Object.assign(chip, { textContent: `${action} ${percent(score)}` }).classList.toggle("open", open);
    return chip;
  });
  let sight, shown, asked = 0, serial = 0;

  function refresh() {
    const fluent = root.fluent && sight?.fluent;
    if (!sight?.picture || !picture.complete || !root.isConnected || document.hidden) return;
    if (performance.now() - asked < (fluent ? 50 : root.pace) || (!fluent && shown === sight.picture)) return;
    [shown, asked] = [sight.picture, performance.now()];
    picture.src = `api/${cameraPath(name)}/picture?${fluent ? "fluent&" : ""}n=${Date.now()}-${serial++}`;
  }
  picture.onload = () => {
    root.style.setProperty("--shape", sight?.shape || picture.naturalWidth / picture.naturalHeight);
    picture.hidden = false;
    setTimeout(refresh, 60);
  };
  picture.onerror = () => (picture.hidden = true);

  function drawGrids() {
    Object.assign(grid, { width: frame.clientWidth, height: frame.clientHeight });
    const pen = Object.assign(grid.getContext("2d"), { strokeStyle: "#fff3" });
    for (const { box: [left, top, right, bottom], columns, patches } of sight?.grids ?? []) {
      const [width, height] = [((right - left) * grid.width) / columns, ((bottom - top) * grid.height * columns) / patches.length];
      [...patches].forEach((grain, i) => {
        const cell = [left * grid.width + (i % columns) * width, top * grid.height + Math.floor(i / columns) * height, width, height];
        pen.clearRect(...cell);
        pen.fillStyle = grains[grain] ?? "#0000";
        pen.fillRect(...cell);
        pen.strokeRect(...cell);
      });
    }
  }

  root.update = (camera, state) => {
    sight = camera.stats && (camera.sight ?? sight);
    const owner = state.cluster?.workers.find((w) => w.cameras.includes(name));
    const elsewhere = owner ? `Watched by ${owner.name}` : "No worker has this camera";
    message.textContent = sight?.picture ? "" : camera.stats?.state === "offline" ? camera.stats.detail : camera.stats ? "Waiting for a picture" : elsewhere;
    if (!sight?.picture) [picture.hidden, shown] = [true, null];
    const open = sight?.open ?? [];
    const scores = (sight?.scores ?? []).map((s) => ({ ...s, open: open.some((e) => e.action === s.action) }));
    showLabels(scores.filter((s) => s.open || s.score >= faint).sort((a, b) => b.score - a.score).slice(0, 3), (s) => s.action);
    boxes.replaceChildren(...open.filter((e) => e.box).map((e) => place(h("div.box.event"), e.box)));
    if (!grid.hidden) drawGrids();
    refresh();
  };
  return root;
}

export function timeline() {
  const canvas = h("canvas.timeline", { role: "img", ariaLabel: "The highest score of each recent clip" });
  canvas.update = (moments = []) => {
    Object.assign(canvas, { width: canvas.clientWidth * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
    const [pen, width] = [canvas.getContext("2d"), canvas.width / 60];
    (moments ?? []).forEach(({ score, event }, i) => {
      const height = Math.max(score * canvas.height, 2);
      pen.fillStyle = event ? "#f43f5e" : "#3b82f6aa";
      pen.fillRect(canvas.width - (moments.length - i) * width, canvas.height - height, width - 1, height);
    });
  };
  return canvas;
}

export function stateDot() {
  const dot = h("span");
  dot.update = ({ stats }) => Object.assign(dot, { className: `state ${stats?.state ?? ""}`, textContent: stats?.state ?? "elsewhere", title: stats?.detail ?? "" });
  return dot;
}
