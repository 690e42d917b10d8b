// The page's end of the worker. Its scripts are joined into one module, in the order that page.html lists them.

/**
 * @typedef {{label: string, key: string, action: unknown, is_chosen: boolean}} Button
 * @typedef {{heading: string, text: string[], buttons: Button[], is_solved: boolean}} LabPanel
 * @typedef {Record<string, string>} Link
 * @typedef {[string, [string, string][]][]} Help
 * @typedef {object} Hud
 * @property {string[]} status
 * @property {string | null} caption
 * @property {{colours: number[], meaning: string}[]} legend
 * @property {[number, [string, string]] | null} wipe
 * @property {string | null} message
 * @property {boolean} is_fault
 * @property {boolean} shows_help
 * @property {Button[]} levels
 * @property {LabPanel | null} lab
 * @typedef {object} Reply
 * @property {string} [error]
 * @property {boolean} [isFatal]
 * @property {{pixels: ArrayBuffer, hud: Hud, link: Link, level: string, maps: string[], milliseconds: number}} [drawn]
 * @property {[string, string | null][]} [saved]
 * @property {number[]} [times]
 * @property {[string, string][]} [levels]
 * @property {Help} [help]
 * @property {string} [lesson]
 */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} selector */
const findAll = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

const worker = new Worker(URL.createObjectURL(new Blob([find("#worker").textContent], { type: "text/javascript" })));

/** @type {Promise<unknown>} */
let lastCall = Promise.resolve();

/**
 * Calls take turns, so each reply belongs to the one before it.
 * @param {object} data
 * @param {ArrayBuffer[]} transfer
 * @returns {Promise<Reply>}
 */
function post(data, transfer) {
  const send = () =>
    new Promise((resolve) => {
      worker.onmessage = (event) => resolve(event.data);
      worker.postMessage(data, transfer);
    });
  const reply = lastCall.then(send);
  lastCall = reply;
  return reply;
}

/**
 * @param {object} message one of those in src/web.rs
 * @param {ArrayBuffer[]} files
 */
const ask = (message, files = []) => post({ message, files }, files);

/**
 * What the user has done since the last frame was asked for.
 * @type {unknown[]}
 */
const events = [];

/** @param {unknown} action */
const act = (action) => void events.push({ Act: action });
