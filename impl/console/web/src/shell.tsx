import {
  BookOpen,
  CalendarClock,
  ChartColumn,
  FilePen,
  Gauge,
  Inbox,
  KeyRound,
  ListChecks,
  LogOut,
  type LucideIcon,
  Menu,
  MessageSquare,
  Send,
  Settings,
  ShieldQuestion,
  Signpost,
  Sparkles,
  Timer,
  Workflow,
} from "lucide-preact";
import type { ComponentType } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { Link, Redirect, Route, Switch, useLocation } from "wouter-preact";
import { ApprovalsPage, WaitingCount } from "./bridge/approvals";
import { JobPage } from "./bridge/job";
import { JobsPage } from "./bridge/jobs";
import { OverviewPage } from "./bridge/overview";
import { PlaygroundPage } from "./bridge/playground";
import { UsagePage } from "./bridge/usage";
import { ActionPage, NewActionPage } from "./inbox/action";
import { ActionsPage } from "./inbox/actions";
import { AskPage } from "./inbox/ask";
import { DeliveriesPage } from "./inbox/deliveries";
import { DraftsPage } from "./inbox/drafts";
import { MessagePage } from "./inbox/message";
import { MessagesPage } from "./inbox/messages";
import { OpenCount } from "./inbox/queue";
import { SettingsPage } from "./inbox/settings";
import { StatisticsPage } from "./inbox/statistics";
import { useLiveUpdates } from "./live";
import { ReferencePage } from "./reference";
import { Caller, type Need, signOut, useHolds } from "./session";
import { TokensPage } from "./tokens";
import { Empty, Page } from "./ui/layout";
import { RunPage } from "./workflows/run";
import { NewSchedulePage, SchedulePage, SchedulesPage } from "./workflows/schedules";
import { NewTemplatePage, TemplatePage } from "./workflows/template";
import { WorkflowsPage } from "./workflows/workflows";

interface Section {
  group: string;
  name: string;
  icon: LucideIcon;
  path: string;
  needs: Need[];
  page: ComponentType;
  /** What stands beside its name in the menu. */
  count?: ComponentType;
  /** The pages below its path. */
  below?: Record<string, ComponentType<{ id: string }>>;
  /** Those that only the owner sees. */
  ownersBelow?: Section["below"];
}

// prettier-ignore
const sections: Section[] = [
  { group: "Bridge", name: "Overview", icon: Gauge, path: "/overview", needs: ["read"], page: OverviewPage },
  { group: "Bridge", name: "Playground", icon: MessageSquare, path: "/playground", needs: ["read", "submit"], page: PlaygroundPage },
  { group: "Bridge", name: "Jobs", icon: ListChecks, path: "/jobs", needs: ["read"], page: JobsPage, below: { ":id": JobPage } },
  { group: "Bridge", name: "Approvals", icon: ShieldQuestion, path: "/approvals", needs: ["read"], page: ApprovalsPage, count: WaitingCount },
  { group: "Bridge", name: "Workflows", icon: Workflow, path: "/workflows", needs: ["read"], page: WorkflowsPage,
    below: { "runs/:id": RunPage }, ownersBelow: { new: NewTemplatePage, "templates/:id": TemplatePage } },
  { group: "Bridge", name: "Schedules", icon: CalendarClock, path: "/schedules", needs: ["owner"], page: SchedulesPage,
    below: { new: NewSchedulePage, "edit/:id": SchedulePage } },
  { group: "Bridge", name: "Usage", icon: ChartColumn, path: "/usage", needs: ["read"], page: UsagePage },
  { group: "Inbox", name: "Messages", icon: Inbox, path: "/messages", needs: ["inbox:manage"], page: MessagesPage, count: OpenCount,
    below: { ":id": MessagePage } },
  { group: "Inbox", name: "Drafts", icon: FilePen, path: "/drafts", needs: ["inbox:manage"], page: DraftsPage },
  { group: "Inbox", name: "Deliveries", icon: Send, path: "/deliveries", needs: ["inbox:manage"], page: DeliveriesPage },
  { group: "Inbox", name: "Statistics", icon: Timer, path: "/statistics", needs: ["inbox:manage"], page: StatisticsPage },
  { group: "Inbox", name: "Ask the inbox", icon: Sparkles, path: "/ask", needs: ["inbox:manage", "read", "submit"], page: AskPage },
  { group: "Inbox", name: "Actions", icon: Signpost, path: "/actions", needs: ["inbox:manage"], page: ActionsPage,
    below: { new: NewActionPage, "edit/:id": ActionPage } },
  { group: "Inbox", name: "Settings", icon: Settings, path: "/settings", needs: ["inbox:manage"], page: SettingsPage },
  { group: "Server", name: "Tokens", icon: KeyRound, path: "/tokens", needs: ["owner"], page: TokensPage },
  { group: "Server", name: "API reference", icon: BookOpen, path: "/reference", needs: ["read"], page: ReferencePage },
];

export function Shell() {
  const holds = useHolds();
  const allowed = sections.filter((section) => holds(...section.needs));
  useLiveUpdates(holds("read"));
  return (
    <div class="shell">
      <a class="skip" href="#page">
        Skip to the page
      </a>
      <Navigation allowed={allowed} />
      <main id="page" tabIndex={-1}>
        <Switch>
          <Route path="/">{allowed[0] && <Redirect to={allowed[0].path} replace />}</Route>
          {allowed.flatMap(({ path, page: Top, below, ownersBelow }) => [
            <Route key={path} path={path}>
              <Top />
            </Route>,
            ...Object.entries({ ...below, ...(holds("owner") && ownersBelow) }).map(([pattern, Below]) => (
              <Route<{ id?: string }> key={`${path}/${pattern}`} path={`${path}/${pattern}`}>
                {({ id = "" }) => <Below key={id} id={id} />}
              </Route>
            )),
          ])}
          <Route>
            <Page title="Not found">
              <Empty title="There is no such page, or your token may not see it." />
            </Page>
          </Route>
        </Switch>
      </main>
    </div>
  );
}

function Navigation({ allowed }: { allowed: Section[] }) {
  const [here] = useLocation();
  const [open, setOpen] = useState(false);
  useEffect(() => setOpen(false), [here]);
  return (
    <header class="sidebar">
      <div class="row spread">
        <Link href="/" class="brand">
          <img src="/console/assets/icon.svg" alt="" /> Switchboard
        </Link>
        <button class="quiet menu" aria-label="Menu" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Menu />
        </button>
      </div>
      <nav aria-label="Pages" data-open={open}>
        {[...Map.groupBy(allowed, (section) => section.group)].map(([group, members]) => (
          <div key={group} role="group" aria-label={group}>
            <p aria-hidden>{group}</p>
            {members.map(({ name, path, icon: Icon, count: Count }) => (
              <Link key={path} href={path} aria-current={here.startsWith(path) && "page"}>
                <Icon /> {name} {Count && <Count />}
              </Link>
            ))}
          </div>
        ))}
        <footer class="row spread">
          <span class="clip muted">{useContext(Caller).id}</span>
          <button class="quiet" onClick={signOut}>
            <LogOut /> Sign out
          </button>
        </footer>
      </nav>
    </header>
  );
}
