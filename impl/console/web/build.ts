// Usage: node build.ts FILE FOLDER. Generates the contract's types into the file, and builds the console into the folder.
import { build } from "esbuild";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import openapiTS, { astToString, COMMENT_HEADER } from "openapi-typescript";

const [types, out] = process.argv.slice(2);
if (!types || !out) throw new Error("Name the file for the types, and the folder to build into.");

const contract = new URL("../../../openapi/openapi.yaml", import.meta.url);
const generated = await openapiTS(contract, { emptyObjectsUnknown: true, enumValues: true, defaultNonNullable: false });
await writeFile(types, COMMENT_HEADER + astToString(generated));

await rm(out, { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: { console: "src/main.tsx" },
  outdir: `${out}/assets`,
  bundle: true,
  minify: true,
  format: "esm",
  legalComments: "none",
  metafile: true,
});
await cp("src/index.html", `${out}/index.html`);
await cp("src/icon.svg", `${out}/assets/icon.svg`);
for (const name of ["swagger-ui-bundle.js", "swagger-ui-bundle.js.LICENSE.txt", "swagger-ui.css"]) {
  await cp(`node_modules/swagger-ui-dist/${name}`, `${out}/assets/${name}`);
}

// The binary carries these libraries, so it carries their licences.
const bundled = Object.keys(metafile.inputs).flatMap((path) => path.match(/(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1] ?? []);
let licences = "";
for (const library of [...new Set([...bundled, "swagger-ui-dist"])].sort()) {
  const files = (await readdir(`node_modules/${library}`)).filter((name) => /licen[cs]e$|^licen[cs]e\.|^notice/i.test(name));
  licences += `── ${library} ──\n\n`;
  for (const name of files.sort()) licences += `${await readFile(`node_modules/${library}/${name}`, "utf8")}\n`;
}
await writeFile(`${out}/assets/licenses.txt`, licences);
