declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** JSON.parse, except that an integer too large for JavaScript, such as an order number, is written back digit for digit. */
export function parseExactly<T = unknown>(text: string): T {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && context?.source ? JSON.rawJSON(context.source) : value,
  );
}

export const pretty = (value: unknown) => JSON.stringify(value, null, 2) ?? "";

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isFilled = (value: unknown) => isObject(value) && Object.keys(value).length > 0;

/** Reads what someone typed into the field with this label. Nothing typed is undefined. */
export function parseTyped(label: string, text: string): unknown {
  try {
    return text.trim() ? parseExactly(text.trim()) : undefined;
  } catch (error) {
    const [, line, column] = (error as Error).message.match(/line (\d+) column (\d+)/) ?? [];
    const place = line ? ` at line ${line}, column ${column}` : "";
    throw new Error(`${label} is not JSON. Check its quotation marks, commas and brackets${place}.`);
  }
}

export function parseTypedObject(label: string, text: string) {
  const value = parseTyped(label, text);
  if (value === undefined || isObject(value)) return value;
  throw new Error(`${label} must be a JSON object, in { }.`);
}
