// The fields of a response's structured_data, made from the action's JSON Schema. The server checks what they give.
import { words } from "../format";
import { isFilled, isObject, parseTyped, parseTypedObject, pretty } from "../json";
import { type Fields, useField } from "../ui/entered";
import { Checkbox, Input, Select, TextArea } from "../ui/inputs";

type Data = Record<string, unknown>;

/** How a value is typed in. Whatever fits no other kind is typed as JSON. */
type Kind = "choice" | "text" | "date" | "date-time" | "number" | "lines" | "json";

interface Property {
  key: string;
  label: string;
  hint: string;
  kind: Kind;
  required: boolean;
  nullable: boolean;
  choices: unknown[];
  /** What the draft has, if anything. */
  value: unknown;
}

/** The schema's properties, or undefined when they could not hold all of the data, which is then edited as JSON. */
function propertiesOf(schema: unknown, data: Data = {}): Property[] | undefined {
  const { properties, required } = isObject(schema) ? schema : ({} as Data);
  if (!isObject(properties) || !isFilled(properties) || Object.keys(data).some((key) => !Object.hasOwn(properties, key))) return;
  return Object.entries(properties).map(([key, described]) => {
    const { nullable, rest } = withoutNull(isObject(described) ? described : {});
    const value = Object.hasOwn(data, key) ? data[key] : undefined;
    const choices = Array.isArray(rest.enum) ? rest.enum : rest.type === "boolean" ? [true, false] : [];
    const kind = choices.length > 0 ? "choice" : kindOf(rest, value);
    const needed = Array.isArray(required) && required.includes(key);
    const expects = { text: rest.format, number: rest.type, lines: "one on each line", json: "JSON" }[kind as string];
    const hint = [rest.description, expects, needed && !nullable && "required"].filter(Boolean).join(" · ");
    return { key, label: typeof rest.title === "string" ? rest.title : words(key), hint, kind, required: needed, nullable, choices, value };
  });
}

/** Takes null out of a property's types. Generators write it in a list of types, or as one of two alternatives. */
function withoutNull(described: Data): { nullable: boolean; rest: Data } {
  const forms = Array.isArray(described.type) ? described.type.map((type) => ({ type })) : (described.anyOf ?? described.oneOf);
  if (!Array.isArray(forms)) return { nullable: false, rest: described };
  const others = forms.filter((form) => form?.type !== "null");
  return { nullable: others.length < forms.length, rest: others.length === 1 ? { ...described, ...others[0] } : described };
}

const isLine = (item: unknown) => typeof item === "string" && /^\S(.*\S)?$/.test(item);

/** A draft's value decides too, since an input must be able to show it. */
function kindOf({ type, format, items }: Data, value: unknown): Kind {
  const absent = value === undefined || value === null;
  if (type === "number" || type === "integer") return "number";
  if (type === "array" && isObject(items) && items.type === "string" && (absent || (Array.isArray(value) && value.every(isLine))))
    return "lines";
  if (type !== "string" || !(absent || typeof value === "string")) return "json";
  if (format === "date" && (absent || /^\d{4}-\d\d-\d\d$/.test(String(value)))) return "date";
  if (format === "date-time" && (absent || Date.parse(String(value)))) return "date-time";
  return "text";
}

/** A property's value as its input shows it. */
function textOf({ kind, value }: Property) {
  if (value === undefined || value === null) return "";
  if (kind === "lines") return (value as string[]).join("\n");
  if (kind === "date-time") {
    const time = new Date(String(value));
    return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
  return kind === "text" || kind === "date" ? String(value) : pretty(value);
}

/** The value that a text stands for. A draft's value that has not been touched stays exactly as it was. */
function valueOf(property: Property, typed: string): unknown {
  const { kind, label, value } = property;
  const text = typed.trim();
  if (value !== undefined && text === textOf(property).trim()) return value;
  if (!text) return property.required && property.nullable ? null : property.required && kind === "lines" ? [] : undefined;
  switch (kind) {
    case "text":
    case "date":
      return text;
    case "date-time":
      return new Date(text).toISOString();
    case "lines":
      return text.split(/\s*\n\s*/);
    case "number":
      if (!/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text)) throw new Error(`${label} must be a number, such as 1250 or 12.5.`);
      return parseTyped(label, text);
    default:
      return parseTyped(label, text);
  }
}

function choiceLabel(choice: unknown) {
  if (typeof choice === "boolean") return choice ? "yes" : "no";
  return typeof choice === "string" ? choice : pretty(choice);
}

function PropertyInput({ property }: { property: Property }) {
  const { key, label, hint, kind, choices } = property;
  const required = property.required && !property.nullable && kind !== "lines" && property.value !== "";
  const field = { label, hint, required, name: `structured_data.${key}`, defaultValue: textOf(property) };
  switch (kind) {
    case "choice":
      return <Select {...field} options={["", ...choices.map((choice) => [pretty(choice), choiceLabel(choice)] as const)]} />;
    case "date":
      return <Input {...field} type="date" />;
    case "date-time":
      return <Input {...field} type="datetime-local" />;
    case "number":
      return <Input {...field} />;
    default:
      return <TextArea {...field} rows={1} />;
  }
}

export function SchemaFields({ schema, data }: { schema: unknown; data?: Data }) {
  const [textOnly] = useField("textOnly", false);
  const properties = propertiesOf(schema, data);
  if (!properties) {
    return schema || data ? (
      <TextArea label="Structured data" name="structured_data" class="mono" hint="A JSON object." defaultValue={pretty(data)} />
    ) : null;
  }
  return (
    <>
      <fieldset disabled={textOnly}>
        <legend>Structured data</legend>
        <div class="halves">
          {properties.map((property) => (
            <PropertyInput key={property.key} property={property} />
          ))}
        </div>
      </fieldset>
      {!data && <Checkbox label="Send the text alone" name="textOnly" hint="For an answer that is not final." />}
    </>
  );
}

/** What was entered in SchemaFields, or undefined when that is nothing. */
export function readData(fields: Fields, schema: unknown, data?: Data): Data | undefined {
  if (fields.checked("textOnly")) return;
  const properties = propertiesOf(schema, data);
  if (!properties) return parseTypedObject("Structured data", fields.text("structured_data"));
  const entered = properties
    .map((property) => [property.key, valueOf(property, fields.raw(`structured_data.${property.key}`))] as const)
    .filter(([, value]) => value !== undefined);
  return entered.length ? Object.fromEntries(entered) : undefined;
}
