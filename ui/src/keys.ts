/** Moving repeats while a key is held. A key that hid the window was never seen to rise, so it looks held the next time. */
const REPEATING = new Set(["j", "k", "ArrowDown", "ArrowUp", "Escape", "o"]);

const isInField = (event: KeyboardEvent) => (event.target as Element).matches("input, textarea, select");

/** On a keyboard with no Latin letters, go by where the key is. */
export const keyOf = ({ code, key }: KeyboardEvent) =>
  code.startsWith("Key") && /^[^ -~]$/.test(key) ? code.slice(3).toLowerCase() : key;

/** The character of a fresh press that no field or button takes. */
export function looseKey(event: KeyboardEvent): string | undefined {
  const taken = isInField(event) || (event.key === " " && event.target instanceof HTMLButtonElement);
  return event.key.length === 1 && !event.repeat && !taken ? keyOf(event) : undefined;
}

/** The field that was last typed in, and when the last key since then came. */
let typed: { field: Element; at: number } | undefined;

// When a colleague is first, the reason field goes in mid-sentence. The rest of the sentence is not shortcuts.
addEventListener(
  "keydown",
  (event) => {
    const orphaned = typed && !typed.field.isConnected && event.timeStamp - typed.at < 1500;
    if (isInField(event)) {
      typed = ["Enter", "Escape"].includes(event.key)
        ? undefined
        : { field: event.target as Element, at: event.timeStamp };
    } else if (typed && orphaned) {
      typed.at = event.timeStamp;
      event.preventDefault();
    }
  },
  true,
);
addEventListener("pointerdown", () => (typed = undefined), true);

/** A handler for single keys, which leaves alone typing, shortcuts with a modifier, and open dialogs and menus. */
export function keys(actions: Record<string, (() => unknown) | undefined>) {
  return (event: KeyboardEvent) => {
    const key = keyOf(event);
    const action = actions[key];
    const busy = isInField(event) || overlayIsOpen();
    if (!action || busy || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.has(key)) action();
  };
}

export const overlayIsOpen = () => document.querySelector("[role=dialog], [role=menu]") !== null;

/** For a text box in a form: Enter submits, and Shift and Enter makes a new line. */
export function submitOnEnter(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) event.currentTarget.form?.requestSubmit();
}

export const submitting = (action: () => unknown) => (event: SubmitEvent) => {
  event.preventDefault();
  action();
};

export const focus = (element: HTMLElement) => element.focus();
