import { words } from "../format";
import { isFilled, isObject, parseTyped, parseTypedObject, pretty } from "../json";
import { type Fields, Input, Select, TextArea } from "../ui/form";

// The fields of a response's structured_data, made from the action's JSON Schema. The server checks what they give.

type Data = Record<string, unknown>;

interface Property {
  key: string;
  label: string;
  hint: string;
  type: unknown;
  /** The values to choose from, where there are few. */
  choices?: unknown[];
}

/** The schema's properties, or undefined when they could not hold all of the data, which is then edited as JSON. */
function propertiesOf(schema: unknown, data: Data = {}): Property[] | undefined {
  const { properties, required } = isObject(schema) ? schema : ({} as Data);
  if (!isObject(properties) || !isFilled(properties) || Object.keys(data).some((key) => !Object.hasOwn(properties, key))) return;
  return Object.entries(properties).map(([key, described]) => {
    const { title, description, type, format, enum: listed } = isObject(described) ? described : ({} as Data);
    const needed = Array.isArray(required) && required.includes(key);
    const choices = choicesOf(type, listed);
    const expects = choices || type === "string" ? format : whatToType(type);
    const hint = [description, expects, needed && "required"].filter(Boolean).join(" · ");
    return { key, label: typeof title === "string" ? title : words(key), hint, type, choices };
  });
}

function choicesOf(type: unknown, listed: unknown): unknown[] | undefined {
  if (Array.isArray(listed)) return listed;
  return type === "boolean" ? [true, false] : undefined;
}

const whatToType = (type: unknown) => (type === "number" || type === "integer" ? type : "JSON");

/** A string is typed as it is, and every other value as JSON. */
const isPlain = (property: Property, data: Data = {}) =>
  property.type === "string" && !property.choices && (!Object.hasOwn(data, property.key) || typeof data[property.key] === "string");

const isNumber = ({ type }: Property) => type === "number" || type === "integer";

function choiceLabel(choice: unknown) {
  if (typeof choice === "boolean") return choice ? "yes" : "no";
  return typeof choice === "string" ? choice : pretty(choice);
}

export function SchemaFields({ schema, data }: { schema: unknown; data?: Data }) {
  const properties = propertiesOf(schema, data);
  if (!properties) {
    return schema || data ? (
      <TextArea label="Structured data" name="data" class="mono" hint="A JSON object." defaultValue={pretty(data)} />
    ) : null;
  }
  return (
    <fieldset>
      <legend>Structured data</legend>
      <div class="halves">
        {properties.map((property) => {
          const { key, label, hint, choices } = property;
          const value = data && Object.hasOwn(data, key) ? data[key] : undefined;
          const field = { key, label, hint, name: `data.${key}` };
          return choices ? (
            <Select
              {...field}
              value={pretty(value)}
              options={["", ...choices.map((choice) => [pretty(choice), choiceLabel(choice)] as const)]}
            />
          ) : isNumber(property) ? (
            <Input {...field} defaultValue={pretty(value)} />
          ) : (
            <TextArea {...field} rows={1} defaultValue={isPlain(property, data) ? String(value ?? "") : pretty(value)} />
          );
        })}
      </div>
    </fieldset>
  );
}

/** What was entered in SchemaFields, or undefined when that is nothing. */
export function readData(fields: Fields, schema: unknown, data?: Data): Data | undefined {
  const properties = propertiesOf(schema, data);
  if (!properties) return parseTypedObject("Structured data", fields.text("data"));
  const entered = properties.flatMap((property) => {
    const text = fields.text(`data.${property.key}`);
    if (!text) return data?.[property.key] === "" ? [[property.key, ""]] : [];
    return [[property.key, isPlain(property, data) ? text : parseField(property, text)]];
  });
  return entered.length ? Object.fromEntries(entered) : undefined;
}

function parseField(property: Property, text: string) {
  try {
    return parseTyped(property.label, text);
  } catch (error) {
    throw isNumber(property) ? new Error(`${property.label} must be a number, such as 1250 or 12.5.`) : error;
  }
}
