/** Moving repeats while a key is held. A key that hid the window was never seen to rise, so it looks held the next time. */
const REPEATING = new Set(["j", "k", "ArrowDown", "ArrowUp", "Escape", "o"]);

/** A handler for single keys, which leaves alone typing, shortcuts with a modifier, and open dialogs and menus. */
export function keys(actions: Record<string, (() => unknown) | undefined>) {
  return (event: KeyboardEvent) => {
    // On a keyboard with no Latin letters, go by where the key is.
    const foreign = event.code.startsWith("Key") && /^[^ -~]$/.test(event.key);
    const key = foreign ? event.code.slice(3).toLowerCase() : event.key;
    const action = actions[key];
    const busy = (event.target as Element).closest("input, textarea, select") || overlayIsOpen();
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
