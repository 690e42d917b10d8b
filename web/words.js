// Shows the viewer's words. All of them go in as text, and never as markup.

/**
 * @param {string} tag
 * @param {...(string | Node)} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {Button} button */
function control({ label, key, action, is_chosen }) {
  const made = element("button", label);
  made.toggleAttribute("disabled", action === null);
  made.ariaPressed = is_chosen ? "true" : null;
  made.title = key && `Key: ${key}`;
  made.onclick = () => act(action);
  return made;
}

/** @type {Map<string, string>} */
const lastShown = new Map();

/**
 * Fills a part only if its content has changed, so that a button is not replaced under the pointer.
 * @param {string} selector
 * @param {unknown} content
 * @param {() => (string | Node)[]} make
 */
function fill(selector, content, make) {
  if (lastShown.get(selector) === JSON.stringify(content)) return;
  lastShown.set(selector, JSON.stringify(content));
  const part = find(selector);
  const focused = part.contains(document.activeElement) ? document.activeElement?.textContent : null;
  part.replaceChildren(...make());
  [...part.querySelectorAll("button")].find((button) => button.textContent === focused)?.focus({ preventScroll: true });
}

/** @param {number} colour */
function swatch(colour) {
  const made = element("i");
  made.style.background = `#${colour.toString(16).padStart(6, "0")}`;
  return made;
}

/**
 * @param {Hud} hud
 * @param {Help} help
 */
function showSheet(hud, help) {
  const close = () => control({ label: "Close", key: "Esc", action: "Back", is_chosen: false });
  /** @param {Help[number]} group */
  const group = ([heading, keys]) =>
    element("dl", element("h3", heading), ...keys.flatMap(([key, does]) => [element("dt", key), element("dd", does)]));
  find("#sheet").hidden = !hud.shows_help && hud.levels.length === 0;
  fill("#sheet", [hud.shows_help, hud.levels], () => [
    element("div", ...(hud.shows_help ? help.map(group) : hud.levels.map(control))),
    close(),
  ]);
}

/** @param {LabPanel | null} lab */
function showLab(lab) {
  document.body.classList.toggle("in-lab", lab !== null);
  find("#lab").hidden = lab === null;
  if (lab === null) return;
  find("#lab").classList.toggle("solved", lab.is_solved);
  fill("#lab h3", lab.heading, () => [lab.heading.replace(/; |(?<=:) (?=\S+ with your)/g, "\n")]);
  fill("#lab .text", lab.text, () => lab.text.map((text) => element("p", text)));
  fill("#lab .row", lab.buttons, () => lab.buttons.map(control));
}

/**
 * @param {string | null | undefined} message
 * @param {boolean} isFault
 */
function showMessage(message, isFault) {
  fill("#message", message, () => (message ? [message] : []));
  find("#message").classList.toggle("fault", isFault);
}

/**
 * @param {Hud} hud
 * @param {Help} help
 * @param {number} milliseconds
 */
function showWords(hud, help, milliseconds) {
  const time = hud.status.length > 0 ? [`${milliseconds.toFixed(1)} ms on one thread`] : [];
  find("#status").textContent = [...hud.status, ...time].join("\n");
  fill("#caption", hud.caption, () => (hud.caption ? [hud.caption] : []));
  fill("#legend", hud.legend, () =>
    hud.legend.map((line) => element("div", ...line.colours.map(swatch), line.meaning)),
  );
  find("#wipe").hidden = hud.wipe === null;
  if (hud.wipe) {
    find("#wipe").style.setProperty("--at", `${100 * hud.wipe[0]}%`);
    fill("#wipe", hud.wipe[1], () => (hud.wipe?.[1] ?? []).map((label) => element("span", label)));
  }
  showMessage(hud.message, hud.is_fault);
  showSheet(hud, help);
  showLab(hud.lab);
}
