import { type Child, html, svg } from "./dom";
import { menuNames } from "./names";

const ICONS = {
  play: "M5 3l8 5-8 5z",
  pause: "M4.5 3h1.5v10H4.5zM10 3h1.5v10H10z",
  reset: "M2 5.5V2h3.5M10.5 2H14v3.5M14 10.5V14h-3.5M5.5 14H2v-3.5M8 7.5v1",
  follow: "M8 1v3M8 12v3M1 8h3M12 8h3M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3",
  save: "M8 2v8M4.5 7L8 10.5 11.5 7M2.5 13.5h11",
};

/** Keeps a browser from restoring a value on Back or reload, which the view would not hear of. */
const UNRESTORED = { autocomplete: "off" };

export const icon = (name: keyof typeof ICONS): SVGElement =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );

export function button(label: string, content: Child, onClick: () => void): HTMLButtonElement {
  const element = html("button", { type: "button", title: label, "aria-label": label }, content);
  element.addEventListener("click", onClick);
  return element;
}

/** A row of buttons of which one is down. */
export function switcher<Key extends string>(
  label: string,
  names: Partial<Record<Key, string>>,
  first: Key,
  onChange: (key: Key) => void,
): HTMLElement {
  const options = (Object.keys(names) as Key[]).map((key) => {
    const input = html("input", { type: "radio", name: label, ...UNRESTORED });
    input.checked = key === first;
    input.addEventListener("change", () => onChange(key));
    return html("label", {}, input, names[key]);
  });
  return html(
    "div",
    { class: "switcher", role: "radiogroup", "aria-label": label, title: label },
    ...options,
  );
}

export function slider(label: string, onChange: (value: number) => void): HTMLInputElement {
  const element = html("input", { type: "range", min: 0, "aria-label": label, ...UNRESTORED });
  element.addEventListener("input", () => onChange(element.valueAsNumber));
  return element;
}

/** A drop-down list, or nothing if there is no choice. */
export function menu(label: string, names: string[], onChange: (index: number) => void): Child {
  const element = html(
    "select",
    { "aria-label": label, title: label, ...UNRESTORED },
    ...menuNames(names).map((name, index) => html("option", { title: names[index] }, name)),
  );
  element.addEventListener("change", () => onChange(element.selectedIndex));
  return names.length > 1 && element;
}
