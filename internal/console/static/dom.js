// Text only ever enters the page as text nodes and properties, never as markup.

export function h(spec, properties = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return Object.assign(element, properties);
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (n, thing) => `${n} ${thing}${n === 1 ? "" : "s"}`;
export const cameraPath = (name) => `cameras/${encodeURIComponent(name)}`;

export async function api(method, path, body) {
  const response = await fetch(new URL(`api/${path}`, location.origin + location.pathname), {
    method,
    body: body instanceof Blob ? body : JSON.stringify(body),
  });
  const json = response.headers.get("Content-Type") === "application/json" ? await response.json() : null;
  if (!response.ok) throw new Error(json?.error ?? (await response.text()));
  return json;
}

// note is a line for the outcome of what the user asked for. Its attempt shows the error, if there is one.
export function note() {
  const line = h("p.note.muted", { role: "status" });
  line.say = (text, failed = false) => {
    line.textContent = text;
    line.classList.toggle("error", failed);
  };
  line.attempt = async (work) => {
    line.say("");
    try {
      await work();
    } catch (error) {
      line.say(error.message, true);
    }
  };
  return line;
}

// mirror keeps one child for each item, so that focus and pictures outlast an update.
export function mirror(parent, make) {
  let known = new Map();
  return (items, keyOf) => {
    known = new Map(items.map((item) => [keyOf(item), known.get(keyOf(item)) ?? make(item)]));
    const children = [...known.values()];
    for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
    children.forEach((child, i) => {
      if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
      child.update?.(items[i]);
    });
  };
}

export function place(element, [left, top, right, bottom]) {
  element.style.inset = `${100 * top}% ${100 - 100 * right}% ${100 - 100 * bottom}% ${100 * left}%`;
  return element;
}
