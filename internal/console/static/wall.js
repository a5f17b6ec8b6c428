import { cameraPath, h, mirror } from "./dom.js";
import { screen, stateDot, timeline } from "./screen.js";

// The pictures a second that all tiles together may ask for, which bounds what the page costs.
const budget = 12;

export function wallPage() {
  const [page, visible] = [h("div.wall", { pace: 500 }), new Set()];
  const watcher = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) visible[isIntersecting ? "add" : "delete"](target.camera);
  });
  let state;
  const show = mirror(page, ({ name }) => {
    const [view, recent, dot] = [screen(name), timeline(), stateDot()];
    const tile = h("a.card.tile", { href: `#/${cameraPath(name)}`, camera: name }, view, recent, h("div.row", {}, h("b.grow.clipped", {}, name), dot));
    watcher.observe(tile);
    tile.update = (camera) => {
      dot.update(camera);
      if (!visible.has(name)) return;
      view.pace = (1000 * visible.size) / budget;
      view.update(camera, state);
      recent.update(camera.sight?.timeline);
      tile.classList.toggle("alarm", camera.sight?.open?.length > 0);
    };
    return tile;
  });
  page.sights = () => [...visible];
  page.update = (next) => show((state = next).cameras, (c) => c.name);
  page.close = () => watcher.disconnect();
  return page;
}
