import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../api.ts";
import { ErrorMessage } from "./states.tsx";
import { showToast } from "./toasts.tsx";

/** What was typed, by the fields' names. Those left empty are left out. */
export type FormValues = Record<string, string | undefined>;

interface FormProps {
  /** The words on its button. */
  submitLabel: string;
  /** What the button says meanwhile. */
  busyLabel?: string;
  submit(values: FormValues): Promise<unknown>;
  children?: ComponentChildren;
  /** Stands before the button. */
  extraControls?: ComponentChildren;
}

/** What was typed stays when it is refused. Ctrl-Enter or Cmd-Enter sends it. */
export function Form({ submitLabel, busyLabel, submit, children, extraControls }: FormProps) {
  const { run, isBusy, error } = useAction();

  async function send(form: HTMLFormElement): Promise<void> {
    const filled = [...new FormData(form)].filter(([, value]) => String(value).trim());
    await submit(Object.fromEntries(filled) as FormValues);
    form.reset();
  }

  return (
    <form
      onSubmit={(event) => {
        const form = event.currentTarget;
        event.preventDefault();
        void run(() => send(form));
      }}
      onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
        if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.requestSubmit();
      }}
    >
      {children}
      <ErrorMessage text={error} />
      <div class="buttons end">
        {extraControls}
        <button type="submit" class="primary" aria-busy={isBusy}>
          {(isBusy && busyLabel) || submitLabel}
        </button>
      </div>
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  placeholder?: string;
  defaultValue?: string;
  required?: boolean;
  list?: string;
  /** More than one line. */
  rows?: number;
}

export function Field({ label, rows, list, ...rest }: FieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows ? <textarea id={id} rows={rows} {...rest} /> : <input id={id} list={list} autocomplete="off" {...rest} />}
    </div>
  );
}

export function Checkbox({ label, name }: { label: string; name: string }) {
  return (
    <label class="tick">
      <input type="checkbox" name={name} /> {label}
    </label>
  );
}

interface DialogProps extends FormProps {
  /** The words on the button that opens it. */
  label: string;
  title: string;
  isPrimary?: boolean;
}

/** A button that asks before it acts. */
export function DialogButton({ label, isPrimary, ...dialog }: DialogProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={isPrimary ? "primary" : undefined} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && <Dialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}

function Dialog({ title, onClose, submit, ...form }: FormProps & { title: string; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();

  // It may have been closed while it waited, and the error must still be seen.
  const send = (values: FormValues) =>
    submit(values).then(close, (error: Error) =>
      dialog.current?.open ? Promise.reject(error) : showToast(error.message, "warning"),
    );
  const closeButton = (
    <button type="button" onClick={close}>
      Close
    </button>
  );

  return (
    <dialog ref={dialog} class="card" aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      <Form {...form} submit={send} extraControls={closeButton} />
    </dialog>
  );
}

/** A button that acts at once. */
export function ActionButton({
  label,
  isPrimary,
  act,
}: {
  label: string;
  isPrimary?: boolean;
  act(): Promise<unknown>;
}) {
  const { run, isBusy } = useAction();

  function onClick({ detail: clicks }: MouseEvent): void {
    // By the second click of two, the button may stand for something else.
    if (clicks < 2) void run(() => act().catch(({ message }: Error) => showToast(message, "warning")));
  }
  return (
    <button type="button" class={isPrimary ? "primary" : undefined} aria-busy={isBusy} onClick={onClick}>
      {label}
    </button>
  );
}
