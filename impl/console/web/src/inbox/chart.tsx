import { api, ok } from "../api";
import { useData } from "../data";
import { count, duration, plural } from "../format";
import { type Bar, Chart } from "../ui/chart";
import { Loaded } from "../ui/layout";

const days = 30;

export function InboxChart() {
  const query = useData(["stats", "inbox"], () => ok(api.GET("/v1/inbox/stats", { params: { query: { days } } })));
  return (
    <Loaded query={query}>
      {(stats) => {
        const bars = Array.from({ length: days }, (_, index): Bar => {
          const date = new Date(Date.now() - (days - 1 - index) * 86_400_000);
          const counts = stats.days.find(({ day }) => day === date.toISOString().slice(0, 10));
          const { received = 0, responded = 0, mean_response_seconds: seconds } = counts ?? {};
          return {
            label: date.toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" }),
            values: [responded, received - responded],
            says: `${plural(received, "message")}, ${count(responded)} answered${seconds ? ` in ${duration(seconds * 1000)}` : ""}`,
          };
        });
        return (
          <Chart
            title="Inbox, 30 days"
            total={count(stats.total.received)}
            series={["answered", "unanswered"]}
            format={count}
            bars={bars}
          />
        );
      }}
    </Loaded>
  );
}
