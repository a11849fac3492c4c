import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../api.ts";
import { ErrorMessage } from "./states.tsx";
import { showToast } from "./toasts.tsx";

/** The form's values by field name. Empty fields are left out. */
export type FormValues = Record<string, string | undefined>;

interface FormProps {
  submitLabel: string;
  /** The submit button's label while the request is running. */
  busyLabel?: string;
  submit(values: FormValues): Promise<unknown>;
  children?: ComponentChildren;
  /** Shown before the submit button. */
  extraControls?: ComponentChildren;
}

/** A form that keeps its input when the server refuses it. Ctrl-Enter or Cmd-Enter submits it. */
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
  /** Makes the field a text area of this height. */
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
  /** The label of the button that opens the dialog. */
  label: string;
  title: string;
  isPrimary?: boolean;
}

/** A button that opens a form in a dialog. */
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

  // If the dialog was closed during the request, the error is shown as a toast.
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
    // Ignore the second click of a double click: the first may have changed what the button does.
    if (clicks < 2) void run(() => act().catch(({ message }: Error) => showToast(message, "warning")));
  }
  return (
    <button type="button" class={isPrimary ? "primary" : undefined} aria-busy={isBusy} onClick={onClick}>
      {label}
    </button>
  );
}
