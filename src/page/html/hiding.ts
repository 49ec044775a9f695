/**
 * Text that inline styles hide for good: too small, off the screen, or the colour of its background.
 * `display: none` and `hidden` are not among them, since tabs and menus that scripts reveal use those.
 */
export interface Paint {
  color: string;
  background: string;
  /** Moved or clipped away, which nothing inside can undo. */
  removed: boolean;
  tiny: boolean;
}

export const DEFAULT_PAINT: Paint = { color: "#000000", background: "#ffffff", removed: false, tiny: false };

const NAMED: Record<string, string> = { white: "#ffffff", black: "#000000", red: "#ff0000", blue: "#0000ff" };

function colorOf(value: string): string {
  const rgb = /^rgba?\(\s*(\d+)[\s,]+(\d+)[\s,]+(\d+)(?:[\s,/]+([\d.]+))?/.exec(value);
  if (rgb) {
    if (rgb[4] !== undefined && Number(rgb[4]) < 0.05) return "transparent";
    return `#${rgb
      .slice(1, 4)
      .map((part) => Number(part).toString(16).padStart(2, "0"))
      .join("")}`;
  }
  if (/^#[\da-f]{3}$/.test(value)) return value.replace(/[\da-f]/g, "$&$&");
  return Object.hasOwn(NAMED, value) ? NAMED[value] : value;
}

function alike(a: string, b: string): boolean {
  if (!/^#[\da-f]{6}$/.test(a) || !/^#[\da-f]{6}$/.test(b)) return a === b && a !== "inherit";
  return [1, 3, 5].every(
    (at) => Math.abs(Number.parseInt(a.slice(at, at + 2), 16) - Number.parseInt(b.slice(at, at + 2), 16)) < 10,
  );
}

/** The paint inside an element, from the paint around it and its own attributes. */
export function paintOf(outer: Paint, style: string, color: string, background: string): Paint {
  const paint = { ...outer };
  if (color) paint.color = colorOf(color.toLowerCase());
  if (background) paint.background = colorOf(background.toLowerCase());
  for (const declaration of style.toLowerCase().replaceAll("!important", "").split(";")) {
    const [property, value = ""] = declaration.split(":", 2).map((part) => part.trim());
    const pixels = Number.parseFloat(value) * (value.endsWith("em") ? 16 : 1);
    if (property === "color") paint.color = colorOf(value);
    else if (property.startsWith("background") && !/^(?:transparent|none|inherit)$/.test(value))
      paint.background = colorOf(value);
    else if (property === "font-size") paint.tiny = pixels <= 2;
    else if (/^(?:left|top|right|text-indent|margin-left|margin-top)$/.test(property) && pixels <= -999)
      paint.removed = true;
  }
  return paint;
}

export function isHidden(paint: Paint): boolean {
  if (paint.removed || paint.tiny || paint.color === "transparent") return true;
  // Black on black is far more often a stylesheet's light text on a dark panel.
  return paint.color !== DEFAULT_PAINT.color && alike(paint.color, paint.background);
}
