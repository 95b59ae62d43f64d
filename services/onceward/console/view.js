// One visit to a page: drawing it, keeping it fresh, and acting on it.

import { h, present } from "./shared/dom.js";
import { Held, path } from "./api.js";
import { failure, form, link, loading, notice, row } from "./parts.js";

const TOAST_SECONDS = 5;
const SECONDS_AFTER_FAILURE = 5;
let toastTimer;

export class View {
  #left = new AbortController();
  #messages = h("div");
  #outage = h("div");
  #body = h("div", { className: "stack" }, loading());
  #wake = () => {};
  #stale = false;
  element = h("div", {}, this.#outage, this.#messages, this.#body);

  /** Aborted once the person has gone to another page. */
  get signal() {
    return this.#left.signal;
  }

  leave() {
    this.#left.abort();
    this.#wake();
  }

  go(route) {
    if (!this.signal.aborted) location.hash = route;
  }

  reload() {
    if (!this.signal.aborted) dispatchEvent(new Event("hashchange"));
  }

  show(...children) {
    if (this.signal.aborted) return;
    const isFirst = !this.#body.querySelector("h1");
    const focused = document.activeElement;
    fill(this.#body, children);
    const title = this.#body.querySelector("h1");
    if (!title) return;
    document.title = `${title.textContent} · Onceward`;
    const isAdrift = !focused.isConnected && document.activeElement === document.body;
    if (isAdrift || (isFirst && !focused.matches("input"))) title.focus({ preventScroll: true });
  }

  /**
   * Calls `draw` until the person leaves, or it returns no number of seconds to wait.
   * A hidden tab asks for nothing, and a passing failure leaves the last picture up.
   */
  async keepFresh(draw) {
    while (!this.signal.aborted) {
      let seconds;
      this.#stale = false;
      try {
        seconds = await draw();
        fill(this.#outage, []);
      } catch (error) {
        if (!error.mayPass) throw error;
        const { message } = error;
        fill(this.#outage, [notice("amber", `${message} This page will keep trying.`)]);
        seconds = Math.max(error.retryAfterSeconds, SECONDS_AFTER_FAILURE);
      }
      if (!this.#stale) await this.#rest(seconds);
    }
  }

  async #rest(seconds) {
    await new Promise((resolve) => {
      this.#wake = resolve;
      if (seconds) setTimeout(resolve, seconds * 1000);
    });
    if (!document.hidden) return;
    await new Promise((resolve) =>
      document.addEventListener("visibilitychange", resolve, { once: true }),
    );
  }

  refresh() {
    this.#stale = true;
    this.#wake();
  }

  /** A button that runs `act` once at a time, and shows a failure or a hold above the page. */
  button(label, act, properties = {}) {
    const onclick = async ({ currentTarget: button }) => {
      if (button.ariaBusy) return;
      button.ariaBusy = "true";
      this.#messages.replaceChildren();
      await act().catch((error) => this.#tell(error));
      button.ariaBusy = null;
      this.refresh();
    };
    return h("button", { type: "button", ...properties, onclick }, label);
  }

  #tell(error) {
    this.#messages.replaceChildren(error instanceof Held ? held(error.approval) : failure(error));
    this.#messages.scrollIntoView({ block: "nearest" });
  }
}

const held = ({ id, summary }) =>
  notice(
    "amber",
    h("strong", {}, "Held for approval. Nothing has run."),
    h("p", {}, `${summary}. `, link(path`/approvals/${id}`, "Open the approval")),
  );

/** Redraws only what differs, so that focus and selected text outlive a refresh. */
export function fill(parent, children) {
  const fresh = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const old = [...parent.childNodes];
  old.slice(fresh.length).forEach((node) => node.remove());
  fresh.forEach((node, i) => (old[i] ? patch(old[i], node) : parent.append(node)));
}

function patch(old, fresh) {
  if (old.ariaBusy || old.isEqualNode(fresh)) return;
  const isSameBox = old.cloneNode().isEqualNode(fresh.cloneNode());
  if (isSameBox && !old.matches("button, form")) return fill(old, [...fresh.childNodes]);
  const hadFocus = old === document.activeElement;
  old.replaceWith(fresh);
  // Enter, pressed once too often, must not land on a button that destroys something.
  if (hadFocus && !fresh.matches?.(".danger")) fresh.focus?.();
}

export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), TOAST_SECONDS * 1000);
}

/**
 * Asks before `act`, which gets the values of any controls in `body`. If it is refused for a
 * reason that the person can mend, the dialog stays and says why.
 */
export async function ask({ title, body, verb, tone = "danger" }, act) {
  const messages = h("div");
  const confirm = h("button", { className: `primary ${tone}` }, verb);
  const back = h("button", { type: "button", onclick: () => dialog.close() }, "Go back");
  let refusal, running;

  async function attempt(values) {
    confirm.ariaBusy = "true";
    refusal = await act(values).then(
      () => null,
      (error) => error,
    );
    confirm.ariaBusy = null;
    if (refusal?.status !== 400 || !dialog.open) return dialog.close();
    messages.replaceChildren(failure(refusal));
    refusal = null;
  }

  const submit = (values) => confirm.ariaBusy || (running = attempt(values));
  const content = [h("h2", {}, title), h("div", {}, body), messages, row(back, confirm)];
  const dialog = h("dialog", { ariaLabel: title }, form({ className: "stack" }, submit, content));
  document.querySelector("main").append(dialog);
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  dialog.remove();
  await running; // Closing it does not call back a write that is on its way.
  if (refusal) throw refusal;
}
