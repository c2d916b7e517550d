import { api, ok, type Schema } from "../api";
import { useData } from "../data";
import { plural } from "../format";
import { useHolds } from "../session";
import { Do } from "../ui/form";
import { Card, Facts, Loaded, Problem } from "../ui/layout";

const languages: Record<Schema["EncoderChoice"], string> = { english: "English", multilingual: "multilingual" };

const megabytes = (bytes: number) => `${Math.round(bytes / 1e6)} MB`;

async function load() {
  const encoder = await ok(api.GET("/v1/encoder")); // this comes first, since it has the server notice a new model
  return { encoder, classifier: await ok(api.GET("/v1/inbox/classifier")) };
}

/** What the classifier routes by, and the owner's means to download a sentence encoder. */
export function Encoder() {
  const query = useData(["encoder"], load, {
    refetchInterval: ({ state }) => (state.data?.encoder.download || state.data?.classifier.learning ? 500 : 15_000),
  });
  return (
    <Card title="Routing by meaning">
      <Loaded query={query}>
        {({ encoder, classifier }) => (
          <>
            <p class="muted">
              A sentence encoder lets the classifier match messages that share no word with your examples. It is downloaded from Hugging
              Face once, and runs on this server.
            </p>
            <Facts
              of={{
                Encoder: encoder.name ?? "None",
                "Routes by": `${classifier.encoder ? "meaning and words" : "words"}, from ${plural(classifier.examples, "example")}`,
                Learning: classifier.learning && (classifier.to_encode ? `${plural(classifier.to_encode, "text")} to go` : "under way"),
              }}
            />
            <Problem error={encoder.error} />
            {encoder.download ? <Download of={encoder.download} /> : <Offers of={encoder} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Download({ of: { name, done_bytes, total_bytes } }: { of: Schema["EncoderDownload"] }) {
  return (
    <label class="stack">
      <span>
        Downloading {name}: {megabytes(done_bytes)} of {megabytes(total_bytes)}
      </span>
      <progress value={done_bytes} max={total_bytes} />
    </label>
  );
}

function Offers({ of: encoder }: { of: Schema["Encoder"] }) {
  const offers = encoder.offered.filter(({ name }) => name !== encoder.name);
  if (!useHolds()("owner")) return encoder.name ? null : <p class="muted">The owner can download one here.</p>;
  return (
    <div class="row">
      {offers.map(({ model, bytes }) => (
        <Do
          key={model}
          label={`Download ${languages[model]} (${megabytes(bytes)})`}
          confirm={encoder.name && `Replace ${encoder.name}? Embeddings that your programs have stored will not match the new ones.`}
          run={() => ok(api.POST("/v1/encoder/pull", { body: { model } }))}
          done="The download has begun."
        />
      ))}
    </div>
  );
}
