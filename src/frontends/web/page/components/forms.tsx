import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../api.ts";
import { readStored, writeStored } from "../tab-state.ts";
import { ErrorMessage } from "./states.tsx";
import { showError } from "./toasts.tsx";

/** The form's values by field name. Optional fields that are blank are left out. */
export type FormValues = Record<string, string | undefined>;

interface FormProps {
  submitLabel: string;
  /** The submit button's label while the request is running. */
  busyLabel?: string;
  submit(values: FormValues): Promise<unknown>;
  children?: ComponentChildren;
  /** Shown before the submit button. */
  extraControls?: ComponentChildren;
  /** Keeps what is typed under this name until it is sent, through Back, a reload or a closed dialog. */
  draft?: string;
}

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const listControls = (form: HTMLFormElement) => [...form.querySelectorAll<Control>("[name]")];
const isCheckbox = (control: Control): control is HTMLInputElement => control.type === "checkbox";
const readValue = (control: Control) => (isCheckbox(control) && !control.checked ? "" : control.value);

export const readDraft = (name: string) => readStored<FormValues>(`draft ${name}`) ?? {};
const writeDraft = (name: string, values: FormValues | undefined) => writeStored(`draft ${name}`, values);

/** The server names a field by its key, which the user has never seen. */
function withLabel(form: HTMLFormElement, message: string): string {
  const field = listControls(form).find(({ name }) => message.startsWith(`${name}: `));
  const label = field?.labels?.[0]?.textContent;
  return field && label ? label + message.slice(field.name.length) : message;
}

function fillFromDraft(form: HTMLFormElement, values: FormValues): void {
  for (const control of listControls(form)) {
    const value = values[control.name];
    if (value === undefined) continue;
    if (isCheckbox(control)) control.checked = Boolean(value);
    else control.value = value;
  }
}

/** A form that keeps its input when the server refuses it. Ctrl-Enter or Cmd-Enter submits it. */
export function Form({ submitLabel, busyLabel, submit, children, extraControls, draft }: FormProps) {
  const { run, isBusy, error } = useAction();
  const element = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    if (draft && element.current) fillFromDraft(element.current, readDraft(draft));
  }, [draft]);

  async function send(form: HTMLFormElement): Promise<void> {
    // A required field that holds only spaces is sent, so that the server says what is missing.
    const filled = listControls(form).filter((control) => control.required || readValue(control).trim());
    await submit(Object.fromEntries(filled.map((control) => [control.name, control.value]))).catch((error: Error) => {
      throw new Error(withLabel(form, error.message));
    });
    if (draft) writeDraft(draft, undefined);
    form.reset();
  }

  return (
    <form
      ref={element}
      onInput={({ target }) => {
        const control = target as Control;
        if (draft) writeDraft(draft, { ...readDraft(draft), [control.name]: readValue(control) });
      }}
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

export function Select(props: { label: string; name: string; choices: Record<string, string>; chosen?: string }) {
  const { label, name, choices, chosen } = props;
  const id = useId();
  const element = useRef<HTMLSelectElement>(null);
  // A `value` property would undo the user's choice at every render.
  useLayoutEffect(() => {
    if (element.current && chosen) element.current.value = chosen;
  }, []);

  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} name={name} ref={element}>
        {Object.entries(choices).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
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
  /** Hides the button. A dialog that is open stays open. */
  isHidden?: boolean;
}

/** A button that opens a form in a dialog. */
export function DialogButton({ label, isPrimary, isHidden, ...dialog }: DialogProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      {!isHidden && (
        <button type="button" class={isPrimary ? "primary" : undefined} onClick={() => setOpen(true)}>
          {label}
        </button>
      )}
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
    submit(values).then(close, (error: Error) => (dialog.current?.open ? Promise.reject(error) : showError(error)));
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
export function ActionButton(props: { label: string; isPrimary?: boolean; act(): Promise<unknown> }) {
  const { label, isPrimary, act } = props;
  const { run, isBusy } = useAction();

  function onClick({ detail: clicks }: MouseEvent): void {
    // Ignore the second click of a double click: the first may have changed what the button does.
    if (clicks < 2) void run(() => act().catch(showError));
  }
  return (
    <button type="button" class={isPrimary ? "primary" : undefined} aria-busy={isBusy} onClick={onClick}>
      {label}
    </button>
  );
}
