import { Paperclip } from "lucide-preact";
import { api, ok, type Schema } from "../api";
import { bytes } from "../format";
import { base64Of, readFiles } from "../ui/files";
import { sayFailure } from "../ui/toast";

type Attachment = Schema["InboxAttachment"];

const [maxFiles, maxBytes] = [20, 15 << 20];

export const attachmentLimits = `Up to ${maxFiles} files, of ${bytes(maxBytes)} in all.`;

/** The files that were chosen, as a request takes them. Too many are refused before they are read. */
export async function toAttachments(chosen: File[]) {
  if (chosen.length > maxFiles || chosen.reduce((sum, { size }) => sum + size, 0) > maxBytes) {
    throw new Error(`That is too much to attach. ${attachmentLimits}`);
  }
  return (await readFiles(chosen)).map(({ file, url }) => ({ name: file.name, content_type: file.type, data: base64Of(url) }));
}

/** A link could not carry the session. The blob has the server's type, plain bytes, so it cannot run even if it is opened. */
async function save(messageID: string, { id, name }: Attachment) {
  const params = { path: { id: messageID, attachment: id } };
  const content = await ok(api.GET("/.agent/inbox/{id}/attachments/{attachment}", { params, parseAs: "blob" }));
  const href = URL.createObjectURL(new Blob([content ?? ""], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Attachments({ messageID, files }: { messageID: string; files?: Attachment[] }) {
  return files?.length ? (
    <div class="row">
      {files.map((file) => (
        <button key={file.id} type="button" class="file" onClick={() => save(messageID, file).catch(({ message }) => sayFailure(message))}>
          <Paperclip /> <bdi class="clip">{file.name}</bdi> <small>{bytes(file.size)}</small>
        </button>
      ))}
    </div>
  ) : null;
}
