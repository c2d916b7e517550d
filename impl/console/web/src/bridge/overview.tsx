import { Link } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { useData, useStatus } from "../data";
import { count, curl, percent, words } from "../format";
import { useHolds } from "../session";
import { Do } from "../ui/form";
import { Card, Loaded, Page } from "../ui/layout";
import { Badge, Code, Time } from "../ui/text";
import { Activity } from "./activity";
import { LiftHold } from "./controls";

export function OverviewPage() {
  const status = useStatus();
  const first = useData(["jobs", "first"], () => ok(api.GET("/v1/bridge/jobs", { params: { query: { limit: 1 } } })));
  return (
    <Page title="Overview">
      <Loaded query={status}>
        {(status) => (
          <>
            {first.data?.jobs.length === 0 && <FirstCall status={status} />}
            <div class="tiles">
              <Queue status={status} />
              {status.readiness.profiles.map((profile) => (
                <Worker key={profile.profile} profile={profile} status={status} />
              ))}
            </div>
            {first.data && <Activity key={first.data.jobs.length} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** The profile to offer first. */
export const preferred = (profiles: string[]) => (profiles.includes("default") ? "default" : (profiles[0] ?? "default"));

function FirstCall({ status }: { status: Schema["Status"] }) {
  if (!status.inferenceProfiles && status.agentProfiles)
    return (
      <Card title="Start your first job">
        <p>
          Your profiles run only agents. Give one a task under <Link href="/jobs">Jobs</Link>.
        </p>
      </Card>
    );
  const model = `bridge/${preferred(status.inferenceProfiles ?? [])}`;
  const request: Schema["ChatRequest"] = { model, messages: [{ role: "user", content: "Hello" }] };
  return (
    <Card title="Make your first call">
      <p>
        {status.readiness.ready ? "Paste" : "Get a worker ready, as its card below says. Then paste"} this into a terminal, or try the{" "}
        <Link href="/playground">playground</Link>.
      </p>
      <Code command text={curl("/v1/chat/completions", request, status.configuration?.dataDir)} />
      <p class="muted">
        An OpenAI client needs the base URL <code>{location.origin}/v1</code> and a token. <code>switchboard connect</code> prints the
        settings for editors and SDKs.
      </p>
    </Card>
  );
}

function Queue({ status: { activeJobs, queuedJobs, pausedJobs = 0, scheduler, configuration } }: { status: Schema["Status"] }) {
  const toggle = () => ok(scheduler.paused ? api.POST("/v1/bridge/admin/resume") : api.POST("/v1/bridge/admin/pause"));
  return (
    <Card title="Queue" tools={<Badge of={scheduler.paused ? "paused" : "active"} />}>
      <div class="row spread">
        <div class="counters">
          <Link href="/jobs?status=running">
            <span class="figure">{count(activeJobs)}</span> running{configuration && ` of ${configuration.concurrency}`}
          </Link>
          <Link href="/jobs?status=queued">
            <span class="figure">{count(queuedJobs)}</span> queued
          </Link>
          <Link href="/jobs?status=paused">
            <span class="figure">{count(pausedJobs)}</span> held or paused
          </Link>
        </div>
        {useHolds()("owner") && (
          <Do
            label={scheduler.paused ? "Resume" : "Pause"}
            run={toggle}
            done={scheduler.paused ? "Resumed the queue." : "Paused the queue. Running jobs go on."}
          />
        )}
      </div>
    </Card>
  );
}

function Worker({ profile, status }: { profile: Schema["ProfileReadiness"]; status: Schema["Status"] }) {
  const gate = status.scheduler.gates.find((gate) => gate.profiles.includes(profile.profile));
  const { model, fallback } = status.configuration?.profiles[profile.profile] ?? {};
  return (
    <Card title={`bridge/${profile.profile}`} tools={<Badge of={gate ? "held" : profile.ready ? "ready" : "not_ready"} />}>
      <p class="muted">
        {profile.worker} {profile.cliVersion} {model && `· ${model}`} {profile.quota?.overage && "· on paid usage"}
        {profile.ready && !profile.quota && "· no quota reported yet"}
      </p>
      {fallback && <p class="muted">Falls back to {fallback.join(", ")}.</p>}
      {profile.message && <p>{profile.message}</p>}
      {gate && (
        <p>
          {gate.model && `Only the model ${gate.model} is held. `}
          {gate.message} {gate.retryAt > 0 && ["Next try: ", <Time at={gate.retryAt} />, "."]}
        </p>
      )}
      {(gate?.reason === "quota" || gate?.reason === "reserve") && (
        <div class="row">
          <LiftHold />
        </div>
      )}
      {profile.quota?.windows.map(({ name, used, resetsAt }) => (
        <label key={name} class="quota">
          <small>
            {words(name)}: {percent(used)} used
            {resetsAt && (
              <>
                , resets <Time at={resetsAt} />
              </>
            )}
          </small>
          <progress value={used} class={used >= 0.9 ? "high" : undefined} />
        </label>
      ))}
    </Card>
  );
}
