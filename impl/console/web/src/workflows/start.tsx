import { useLocation } from "wouter-preact";
import { api, ok, type Once, type Schema } from "../api";
import { folderHint } from "../bridge/jobs";
import { useStatus } from "../data";
import { useHolds } from "../session";
import type { Fields } from "../ui/entered";
import { Form } from "../ui/form";
import { Input, TextArea } from "../ui/inputs";
import { DialogButton } from "../ui/layout";

type Props = { label: string; templateID: string; like?: Pick<Schema["WorkflowRun"], "inputs" | "folder"> };

/** The button that starts a run of a template, if the template exists and the caller may run each of its steps. */
export function StartRun({ label, templateID, like }: Props) {
  const [holds, status, [, go]] = [useHolds(), useStatus().data, useLocation()];
  const template = status?.templates.find(({ id }) => id === templateID);
  if (!holds("workflows") || !template?.steps.every(({ profile }) => status?.agentProfiles?.includes(profile))) return null;

  const start = async (fields: Fields, header: Once) => {
    const inputs = Object.fromEntries(template.inputs.map((name) => [name, fields.raw(`inputs.${name}`)]));
    const body = { templateId: templateID, inputs, folder: fields.optional("folder") };
    const run = await ok(api.POST("/v1/bridge/workflow-runs", { params: { header }, body }));
    go(`/workflows/runs/${run.id}`);
  };
  return (
    <DialogButton label={label} title={`Run ${templateID}`}>
      <Form keep={`run.${templateID}`} submit="Start" save={start} done="Started the run.">
        {template.inputs.map((name) => (
          <TextArea key={name} label={name} name={`inputs.${name}`} defaultValue={like?.inputs[name]} />
        ))}
        <Input label="Folder" name="folder" hint={folderHint} defaultValue={like?.folder} />
      </Form>
    </DialogButton>
  );
}
