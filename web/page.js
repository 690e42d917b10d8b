// The page: its three sections, its link, and the loop that asks for frames.

const VIEWS = ["plain", "wireframe", "sectors", "order", "overdraw", "portals", "planes", "map"];
/** The most pixels in a frame. A lab has time for more, and has text. */
const PIXELS = { moving: 1280 * 720, lab: 1600 * 1000 };
const BENCH = { frames: 30, size: [1280, 720] };

const levelMenu = /** @type {HTMLSelectElement} */ (find("#level"));
const fileInput = /** @type {HTMLInputElement} */ (find("#files"));

/** @returns {Link} */
const linkInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** What is on show. A `size` in the link fixes the frame's, and keeps it at its best. */
const now = { level: "", link: /** @type {Link} */ ({}), size: linkInAddress().size, fault: "", address: "" };
/** @type {{levels: [string, string][], help: Help}} */
const lists = { levels: [], help: [] };

/** @param {string} name */
const isBuiltIn = (name) => lists.levels.some(([own]) => own === name);

/**
 * Covers the picture while the engine works on something long.
 * @param {string} what
 * @param {() => Promise<Reply>} work
 */
async function busyWith(what, work) {
  const timer = setTimeout(() => Object.assign(find("#busy"), { hidden: false, textContent: `${what}…` }), 150);
  const reply = await work();
  clearTimeout(timer);
  find("#busy").hidden = true;
  now.fault = reply.error ?? "";
  showMessage(now.fault, true);
  return reply;
}

/** @param {Link} link */
const follow = (link) => busyWith("Building the level and baking its light", () => ask({ Follow: link }));

/** @param {FileList | null | undefined} list */
async function openFiles(list) {
  const files = [...(list ?? [])];
  if (files.length === 0) return;
  const read = () => Promise.all(files.map((file) => file.arrayBuffer()));
  const send = (/** @type {ArrayBuffer[]} */ contents) =>
    ask({ Drop: files.map((file) => [file.name, file.size]) }, contents);
  showTab("explore");
  await busyWith(`Reading ${files[0].name}`, () =>
    read().then(send, () => ({ error: "Drop the files, not their folder." })),
  );
}

/** @param {string} tab */
function showTab(tab) {
  document.body.dataset.tab = tab;
  for (const button of findAll("nav button")) button.ariaPressed = String(button.dataset.tab === tab);
  find("aside").scrollTop = 0;
}

/** @param {string} tab */
function goToTab(tab) {
  showTab(tab);
  if (tab === "puzzles" && !now.level.startsWith("puzzle")) follow({ level: "puzzle-1" });
  if (tab === "explore" && now.level.startsWith("puzzle")) follow({ level: "showcase" });
  if (tab === "lesson") find("#lesson .figure").click();
}

/**
 * Each picture of the manual's page becomes a button that shows the same thing live. Its title is the link.
 * @param {string} html from our own manual
 */
function setLesson(html) {
  const lesson = new DOMParser().parseFromString(html, "text/html").body;
  // The files that it links to are not here.
  for (const link of lesson.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  // The figure that comes into the upper part of the text is the one that is being read.
  const onScroll = new IntersectionObserver(
    (entries) => entries.find((entry) => entry.isIntersecting)?.target.dispatchEvent(new Event("click")),
    { root: find("aside"), rootMargin: "-10% 0px -55% 0px" },
  );
  for (const image of lesson.querySelectorAll("img")) {
    const figure = element("button", image.alt);
    figure.className = "figure";
    figure.onclick = () => {
      for (const other of findAll("#lesson .figure")) other.ariaPressed = String(other === figure);
      follow(Object.fromEntries(new URLSearchParams(image.title)));
    };
    image.replaceWith(figure);
    onScroll.observe(figure);
  }
  find("#lesson").replaceChildren(...lesson.childNodes);
}

/**
 * Has the controls show the viewer's state.
 * @param {string[]} maps
 */
function showState(maps) {
  /** @type {Link} */
  const state = { ...now.link, ...(now.link.camera ? {} : { tour: "on" }), level: now.level };
  for (const button of findAll("[data-on]")) {
    const [name, value] = (button.dataset.on ?? "").split("=");
    button.ariaPressed = String(value === undefined ? name in state : (state[name] ?? "") === value);
  }
  fill("#level", [now.level, maps], () => {
    const builtIn = lists.levels.filter(([name]) => name === now.level || !name.startsWith("puzzle"));
    const own = isBuiltIn(now.level) ? [] : [new Option(now.level, "", true, true)];
    const option = (/** @type {[string, string]} */ [name, about]) =>
      new Option(`${name}: ${about}`, name, false, name === now.level);
    return [...own, ...maps.map((map, index) => new Option(map, String(index))), ...builtIn.map(option)];
  });
}

function address() {
  const tab = document.body.dataset.tab ?? "explore";
  const level = isBuiltIn(now.level) ? { level: now.level, ...now.link } : {};
  const parts = new URLSearchParams({
    ...level,
    ...(tab === "explore" ? {} : { tab }),
    ...(now.size ? { size: now.size } : {}),
  });
  return `#${String(parts).replaceAll("%2C", ",")}`;
}

/**
 * @param {string} name
 * @param {string | null} text without any, it is the picture that is saved
 */
function save(name, text) {
  const offer = (/** @type {Blob | null} */ blob) =>
    blob && Object.assign(element("a"), { href: URL.createObjectURL(blob), download: name }).click();
  if (text === null) canvas.toBlob(offer);
  else offer(new Blob([text]));
}

function frameSize() {
  const fixed = now.size?.split("x").map(Number);
  if (fixed?.length === 2 && fixed.every((side) => Number.isInteger(side) && side > 0 && side <= 4096)) return fixed;
  const [width, height] = [canvas.clientWidth || 1, canvas.clientHeight || 1];
  const most = document.body.classList.contains("in-lab") ? PIXELS.lab : PIXELS.moving;
  const scale = Math.min(devicePixelRatio, 2, Math.sqrt(most / (width * height)));
  return [width, height].map((side) => Math.max(1, Math.round(side * scale)));
}

async function showFrames() {
  for (let last = performance.now(); ; ) {
    const [size, time] = [frameSize(), performance.now()];
    const frame = { events: events.splice(0), size, seconds: (time - last) / 1000, is_best: Boolean(now.size) };
    last = time;
    // The wait for the screen runs beside the rendering, and not after it.
    const [{ drawn, saved, error, isFatal }] = await Promise.all([
      ask({ Frame: frame }),
      new Promise(requestAnimationFrame),
    ]);
    if (drawn) {
      if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
      canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(drawn.pixels), size[0]), 0, 0);
      Object.assign(now, { level: drawn.level, link: drawn.link });
      showWords(
        now.fault ? { ...drawn.hud, message: now.fault, is_fault: true } : drawn.hud,
        lists.help,
        drawn.milliseconds,
      );
      showState(drawn.maps);
      if (drawn.hud.lab?.is_solved && isBuiltIn(drawn.level))
        findAll(`[data-on="level=${drawn.level}"]`)[0]?.classList.add("done");
      document.body.dataset.level = drawn.level;
    }
    for (const [name, text] of saved ?? []) save(name, text);
    if (error) showMessage(error, true);
    if (isFatal) return;
  }
}

async function bench() {
  const { times } = await busyWith("Timing frames along the level's path", () => ask({ Bench: BENCH }));
  if (!times) return;
  const mean = times.reduce((sum, time) => sum + time) / times.length;
  find("#result").textContent =
    `${mean.toFixed(1)} ms a frame, or ${(1000 / mean).toFixed(0)} a second; the worst took ${Math.max(...times).toFixed(1)} ms. ` +
    `That is ${times.length} frames of ${now.level} at ${BENCH.size.join("x")}, at the best quality and on one thread.`;
}

function share() {
  const whole = location.href.split("#")[0] + address();
  const say = (/** @type {string} */ text) => {
    find("#result").textContent = text;
  };
  if (!isBuiltIn(now.level)) say("A link cannot hold a file of your own.");
  else if (!navigator.clipboard) say(whole);
  else
    navigator.clipboard.writeText(whole).then(
      () => say("The link to this view is copied."),
      () => say(whole),
    );
}

function connectControls() {
  for (const view of VIEWS) {
    const button = element("button", view);
    Object.assign(button.dataset, {
      action: JSON.stringify({ View: view }),
      on: `view=${view === "plain" ? "" : view}`,
    });
    find("#views").append(button);
  }
  for (const [name, about] of lists.levels.filter(([own]) => own.startsWith("puzzle"))) {
    const button = Object.assign(element("button", name.replace("puzzle-", "")), {
      title: about,
      ariaLabel: `${name}. ${about}`,
    });
    button.dataset.on = `level=${name}`;
    button.onclick = () => follow({ level: name });
    find("#puzzle-list").append(button);
  }
  for (const button of findAll("[data-action]")) button.onclick = () => act(JSON.parse(button.dataset.action ?? ""));
  for (const button of findAll("nav button")) button.onclick = () => goToTab(button.dataset.tab ?? "");
  levelMenu.onchange = () => {
    if (isBuiltIn(levelMenu.value)) follow({ level: levelMenu.value });
    else if (levelMenu.value) act({ Open: Number(levelMenu.value) });
    canvas.focus();
  };
  find("#open").onclick = () => fileInput.click();
  fileInput.onchange = () => openFiles(fileInput.files);
  find("#bench").onclick = bench;
  find("#share").onclick = share;
  for (const kind of ["dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", kind === "dragover");
      if (kind === "drop" && event instanceof DragEvent) openFiles(event.dataTransfer?.files);
    });
  }
}

async function followAddress() {
  const { tab, ...link } = linkInAddress();
  now.size = link.size;
  showTab(["puzzles", "lesson"].includes(tab) ? tab : "explore");
  const usual = tab === "puzzles" ? "puzzle-1" : "showcase";
  const { error } = await follow({ level: usual, ...link });
  if (error) {
    await follow({ level: usual });
    now.fault = error;
  }
}

async function startPage() {
  // Until the engine runs, a choice of section waits in the address.
  for (const button of findAll("nav button")) button.onclick = () => location.replace(`#tab=${button.dataset.tab}`);
  const started = await post({ engine: find("#engine").textContent }, []);
  const hello = started.error
    ? started
    : await ask({ Hello: { has_keyboard: !matchMedia("(pointer: coarse)").matches } });
  if (hello.error) {
    find("#busy").textContent = `This page needs WebAssembly with vector instructions. ${hello.error}`;
    return;
  }
  Object.assign(lists, { levels: hello.levels, help: hello.help });
  connectControls();
  setLesson(hello.lesson ?? "");
  await followAddress();
  addEventListener("hashchange", followAddress);
  // Browsers limit how often the address may change. It leaves the running clock out, or it would never rest.
  setInterval(() => {
    const steady = address().replace(/&time=[^&]*/, "");
    if (now.level && steady !== now.address) history.replaceState(null, "", address());
    now.address = steady;
  }, 1000);
  await showFrames();
}

startPage();
