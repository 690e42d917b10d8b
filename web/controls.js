// Keys, mouse and touch, as the viewer's events.

const canvas = /** @type {HTMLCanvasElement} */ (find("#picture"));

/** @type {Record<string, unknown>} */
const KEYS = {
  Space: { Char: " " },
  Comma: { Char: "," },
  Period: { Char: "." },
  Slash: { Char: "/" },
  Minus: { Char: "-" },
  Equal: { Char: "=" },
  BracketLeft: { Char: "[" },
  BracketRight: { Char: "]" },
  ArrowUp: "Up",
  ArrowDown: "Down",
  ArrowLeft: "Left",
  ArrowRight: "Right",
  PageUp: "PageUp",
  PageDown: "PageDown",
  Home: "Home",
  End: "End",
  ShiftLeft: "Shift",
  ShiftRight: "Shift",
  Enter: "Enter",
  Delete: "Delete",
  Backspace: "Delete",
  Escape: "Escape",
};

/**
 * By its place, whatever the layout. Tab and the function keys are left to the browser.
 * @param {KeyboardEvent} event
 */
function keyOf({ code }) {
  const letter = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return letter ? { Char: letter.toLowerCase() } : KEYS[code];
}

/**
 * Whether a key belongs to the control that has the focus, or scrolls the lesson.
 * @param {KeyboardEvent} event
 */
function isThePagesOwn({ target, code }) {
  const pressesButtons = ["Space", "Enter"].includes(code);
  const scrolls = /^(Space|Page|Home|End|Arrow(Up|Down))/.test(code) && document.body.dataset.tab === "lesson";
  return target instanceof HTMLSelectElement || (target !== canvas && (pressesButtons || scrolls));
}

addEventListener("keydown", (event) => {
  const key = keyOf(event);
  if (!key || event.ctrlKey || event.metaKey || event.altKey || isThePagesOwn(event)) return;
  event.preventDefault();
  events.push(event.repeat ? { Repeat: key } : { Down: key });
});
addEventListener("keyup", (event) => keyOf(event) && events.push({ Up: keyOf(event) }));
addEventListener("blur", () => events.push("Blur"));

/**
 * The fingers that are down, and how far apart two of them last were.
 * @type {Map<number, PointerEvent>}
 */
const fingers = new Map();
let spread = 0;

/** @param {PointerEvent} event */
function point(event) {
  // Before the first frame there is nothing to point at, and the canvas does not have its size.
  if (!document.body.dataset.level) return;
  if (event.buttons === 0) fingers.delete(event.pointerId);
  else fingers.set(event.pointerId, event);
  const [first, second] = fingers.values();
  if (second) {
    const now = Math.hypot(first.x - second.x, first.y - second.y);
    // The first finger's press must not become a click or a drag.
    events.push(spread > 0 && now > 0 ? { Act: { Zoom: 10 * Math.log(now / spread) } } : "Blur");
    spread = now;
  } else if (spread > 0) {
    spread = first ? spread : 0;
  } else {
    const at = [
      (event.offsetX * canvas.width) / canvas.clientWidth,
      (event.offsetY * canvas.height) / canvas.clientHeight,
    ];
    events.push({ Pointer: { at, buttons: [(event.buttons & 1) !== 0, (event.buttons & 2) !== 0] } });
  }
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  point(event);
};
canvas.onpointermove = point;
canvas.onpointerup = point;
canvas.onpointercancel = point;
canvas.oncontextmenu = (event) => event.preventDefault();
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  act({ Zoom: Math.max(-1, Math.min(1, -event.deltaY / 100)) });
});

for (const button of findAll("#pad button")) {
  const key = { Char: button.dataset.key };
  button.onpointerdown = () => events.push({ Down: key });
  button.onpointerleave = button.onpointerup = () => events.push({ Up: key });
  button.oncontextmenu = (event) => event.preventDefault();
}
