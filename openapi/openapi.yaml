openapi: 3.1.0
info:
  title: Switchboard
  version: 0.1.0
  summary: Puts AI agents on the line in both directions.
  description: |
    **The bridge** makes a signed-in Claude Code or Codex CLI an OpenAI-compatible API whose calls are durable, audited jobs.
    **The inbox** takes messages from other people's agents, routes them to email and returns the answers.

    Each operation's `security` lists the scopes that it needs: all of one entry, from any of the entries.
    Its `x-policy` tells the server's middleware the rest:

    | key | meaning |
    |---|---|
    | `listener` | `main`, or `public` when the public listener serves it too |
    | `errors` | the shape of its errors; `openai` is the `Error` schema, and `anthropic` is `AnthropicError` |
    | `rate` | the allowance that it draws on: `ordinary` (the default), `control`, `lease`, `sender` or `none` |
    | `maxBodyBytes` | the largest request body; 1 MiB by default |
    | `carriesFiles` | a body over 1 MiB waits on disk for its turn, so that many at once take little memory |
    | `nullIsAbsent` | a field that is `null` counts as left out |
    | `anyQuery` | unknown query parameters are ignored, as other vendors' clients need |
    | `anyOrigin` | a page from any origin may read it |

    JSON may nest 128 deep. A field that is repeated, or spelt in another letter case, is refused.
    So is a query parameter that an operation does not have.
  license:
    name: Apache-2.0
    identifier: Apache-2.0
servers:
  - url: http://127.0.0.1:8766
    description: The default main listener.
tags:
  - name: System
    description: Whether the server is up, and this document.
  - name: Chat
    description: The model APIs, which are OpenAI's Chat Completions and Responses, and Anthropic's Messages.
  - name: Embeddings
    description: The sentence encoder inside the server, and OpenAI's API for its vectors.
  - name: Jobs
    description: The durable jobs behind every call, and their controls.
  - name: Audit
    description: What jobs did, as a record and as a stream.
  - name: Workflows
    description: Agent jobs chained by a template.
  - name: Channel
    description: Interactive sessions that claim jobs as hosts.
  - name: Admin
    description: The owner's controls.
  - name: Console
    description: Signing in to the web console at `/console/`.
  - name: Inbox
    description: What other people's agents use to find the inbox, write to it and get answers.
  - name: InboxAdmin
    description: What the inbox's owner and staff use.
  - name: MCP
    description: Jobs, workflows and the inbox as tools of the Model Context Protocol.
  - name: A2A
    description: The inbox in the Agent2Agent protocol, versions 1.0 and 0.3.
  - name: Operations
    description: Metrics, exports, and deleting for good.

paths:
  # ── System ──────────────────────────────────────────────────────────────────
  /healthz:
    get:
      operationId: getHealth
      tags: [System]
      summary: Check that the process is alive
      description: Touches nothing but the listener.
      security: []
      x-policy: {listener: public, errors: openai, rate: none, anyQuery: true}
      responses:
        "200":
          description: The process is alive.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
        default: {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      operationId: getReadiness
      tags: [System]
      summary: Check that requests are served
      description: 200 while the database answers, its disk has room and this node holds its name, with or without a CLI; otherwise 503.
      security: []
      x-policy: {listener: main, errors: openai, rate: none, anyQuery: true}
      responses:
        "200":
          description: Requests are served.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.json:
    get:
      operationId: getContract
      tags: [System]
      summary: Get this document
      description: The contract that this server was built from and checks every request against.
      security: []
      x-policy: {listener: main, errors: openai, anyQuery: true}
      responses:
        "200":
          description: The OpenAPI 3.1 document.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OpenAPIDocument"}
        default: {$ref: "#/components/responses/Problem"}

  # ── Admin ───────────────────────────────────────────────────────────────────
  /v1/bridge/admin/tokens:
    get:
      operationId: listTokens
      tags: [Admin]
      summary: List tokens
      description: One entry for each token ever made, oldest first. The tokens themselves are not kept.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The tokens.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TokenList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createToken
      tags: [Admin]
      summary: Create a token
      description: The token is shown once. A second token for the same id sees the same jobs and messages.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/IfAbsent"
      requestBody:
        description: Who the token is for.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TokenRequest"}
      responses:
        "200":
          description: The new token.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/IssuedToken"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/tokens/revoke:
    post:
      operationId: revokeTokens
      tags: [Admin]
      summary: Revoke a principal's tokens
      description: Ends every token of the id and closes its open requests. To replace the owner's token, delete `owner.token` and restart; with several nodes, name a `node` to end that one's.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai, rate: control}
      requestBody:
        description: Whose tokens end.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RevokeRequest"}
      responses:
        "200":
          description: The tokens no longer work.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Revoked"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/tokens/budget:
    post:
      operationId: setTokenBudget
      tags: [Admin]
      summary: Change a budget
      description: Gives each live token of a principal this budget. What a token has spent in the period under way still counts, unless `per` changes.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      requestBody:
        description: The principal, and its budget.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BudgetRequest"}
      responses:
        "200":
          description: The tokens that were changed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TokenList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/pause:
    post:
      operationId: pauseScheduler
      tags: [Admin]
      summary: Stop starting jobs
      description: Running jobs go on, background jobs queue, and a waiting completion gets 503. It lasts over a restart.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai, rate: control}
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The scheduler's state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Scheduler"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/resume:
    post:
      operationId: resumeScheduler
      tags: [Admin]
      summary: Start jobs again
      description: Also tries again the jobs that a lapsed sign-in holds. A quota gate stays closed unless `openGates` is set.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai, rate: control}
      requestBody:
        description: What else to release.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ResumeSchedulerRequest"}
      responses:
        "200":
          description: The scheduler's state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Scheduler"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/stop:
    post:
      operationId: stopServer
      tags: [Admin]
      summary: Stop the server
      description: Answers, then stops as it does on SIGTERM. Running background jobs are paused, and the next start resumes them.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai, rate: control}
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The server is stopping.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Stopping"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/image-input/probes:
    post:
      operationId: startImageProbe
      tags: [Admin]
      summary: Check that a profile can see pictures
      description: Draws a random code into a picture and has the profile read it. Success marks the profile `verified` until its `config_revision` changes.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      requestBody:
        description: The profile to check.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ImageProbeRequest"}
      responses:
        "202":
          description: The probe is a background job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ImageProbeReceipt"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/image-input/probes/{id}:
    get:
      operationId: getImageProbe
      tags: [Admin]
      summary: Get the outcome of an image probe
      description: The id is that of the probe's job.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
      responses:
        "200":
          description: The probe.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ImageProbe"}
        default: {$ref: "#/components/responses/Problem"}

  # ── Console ─────────────────────────────────────────────────────────────────
  /v1/me:
    get:
      operationId: getCaller
      tags: [Console]
      summary: Get who is calling
      description: Any token may ask. The owner's lists every scope.
      security:
        - token: [read]
        - token: [submit]
        - token: [control]
        - token: [workflows]
        - token: [host]
        - token: ["inbox:send"]
        - token: ["inbox:respond"]
        - token: ["inbox:manage"]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: What the token holds.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Access"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/console/links:
    post:
      operationId: createSignInLink
      tags: [Console]
      summary: Make a sign-in link
      description: It works once, within 5 minutes, and signs a browser in as the caller. A session cannot make one.
      security: [{token: [read]}, {token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "201":
          description: The link.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SignInLink"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/console/sessions:
    post:
      operationId: createSession
      tags: [Console]
      summary: Trade a link for a session
      description: A session is a bearer token that acts as the one that made the link. It ends after 7 days, or when that one is revoked.
      security: []
      x-policy: {listener: main, errors: openai}
      requestBody:
        description: The link's code.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SessionRequest"}
      responses:
        "201":
          description: The session.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Session"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/console/sessions/current:
    delete:
      operationId: endSession
      tags: [Console]
      summary: Sign out
      description: Ends the session that makes this call. The token behind it goes on working.
      security: [{token: [read]}, {token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai, rate: control}
      responses:
        "204":
          description: The session has ended.
        default: {$ref: "#/components/responses/Problem"}

  # ── Chat ────────────────────────────────────────────────────────────────────
  /v1/models:
    get:
      operationId: listModels
      tags: [Chat]
      summary: List models
      description: Each profile that the caller may use, as `bridge/<profile>` and under each of its aliases, then its CLI's own models as `bridge/<profile>/<model>`.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai, anyQuery: true}
      responses:
        "200":
          description: The models.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Models"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/models/{model}:
    get:
      operationId: getModel
      tags: [Chat]
      summary: Get a model
      description: By an alias, or any other name with no slash.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai, anyQuery: true}
      parameters:
        - {name: model, in: path, required: true, description: The name., schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/OneModel"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/models/bridge/{profile}:
    get:
      operationId: getProfileModel
      tags: [Chat]
      summary: Get a profile's model
      description: The slash may be escaped or not, as SDKs differ.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai, anyQuery: true}
      parameters:
        - {name: profile, in: path, required: true, description: The profile's name., schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/OneModel"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/models/bridge/{profile}/{model}:
    get:
      operationId: getNativeModel
      tags: [Chat]
      summary: Get one of a CLI's own models
      description: The slashes may be escaped or not.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai, anyQuery: true}
      parameters:
        - {name: profile, in: path, required: true, description: The profile's name., schema: {type: string}}
        - {name: model, in: path, required: true, description: The CLI's name for the model., schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/OneModel"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/chat/completions:
    post:
      operationId: createChatCompletion
      tags: [Chat]
      summary: Create a chat completion
      description: |
        OpenAI's Chat Completions. Every call is a durable job. Unknown fields are accepted, and an option that cannot be honoured is
        named in `X-Bridge-Ignored`, unless ignoring it would make the answer wrong.

        The job is canceled when its last waiting caller leaves, or after the server's `wait_timeout`.
        With `bridge.background` nobody waits: the answer is a 202 with the job.
      security: [{token: [read, submit]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 33554432, carriesFiles: true, nullIsAbsent: true, anyQuery: true}
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: X-Bridge-Image-Revision
          in: header
          description: With images, refuse the request unless this is the profile's verified `config_revision`.
          schema: {type: string, pattern: "^[a-f0-9]{64}$"}
      requestBody:
        description: The conversation so far.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ChatRequest"}
      responses:
        "200":
          description: |
            The answer or, with `stream`, events whose data is a `ChatCompletionChunk`, and then `[DONE]`.
            A failure after the stream has begun is one event whose data is an `Error`.
          headers:
            X-Bridge-Job-Id: {$ref: "#/components/headers/JobID"}
            X-Bridge-Denials:
              description: How many of an agent's requests were denied, if any were. The job's result lists them.
              schema: {type: integer, x-go-type-skip-optional-pointer: false}
            X-Bridge-Profile: {$ref: "#/components/headers/Profile"}
            X-Bridge-Ignored: {$ref: "#/components/headers/Ignored"}
            Cache-Control: {$ref: "#/components/headers/CacheControl"}
            X-Accel-Buffering: {$ref: "#/components/headers/AccelBuffering"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ChatCompletion"}
            text/event-stream:
              schema: {$ref: "#/components/schemas/ChatCompletionChunk"}
        "202":
          description: The background job.
          headers:
            X-Bridge-Job-Id: {$ref: "#/components/headers/JobID"}
            X-Bridge-Ignored: {$ref: "#/components/headers/Ignored"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/responses:
    post:
      operationId: createResponse
      tags: [Chat]
      summary: Create a response
      description: OpenAI's Responses API, on the same durable jobs and with the same policy for options as a chat completion.
      security: [{token: [read, submit]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 33554432, carriesFiles: true, nullIsAbsent: true, anyQuery: true}
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        description: The input, and what came before it.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ResponseRequest"}
      responses:
        "200":
          description: The response or, with `stream`, events whose data is a `ResponseEvent` or a `ResponseToolSearchEvent`.
          headers:
            X-Bridge-Job-Id: {$ref: "#/components/headers/JobID"}
            X-Bridge-Profile: {$ref: "#/components/headers/Profile"}
            X-Bridge-Ignored: {$ref: "#/components/headers/Ignored"}
            Cache-Control: {$ref: "#/components/headers/CacheControl"}
            X-Accel-Buffering: {$ref: "#/components/headers/AccelBuffering"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ModelResponse"}
            text/event-stream:
              schema: {$ref: "#/components/schemas/ResponseEvent"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/responses/{id}:
    parameters:
      - $ref: "#/components/parameters/ResponseID"
    get:
      operationId: getResponse
      tags: [Chat]
      summary: Get a stored response
      description: Only its own principal can.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai, anyQuery: true}
      parameters:
        - {name: stream, in: query, description: "Wait for its end, and give it as events.", schema: {type: boolean}}
        - {name: starting_after, in: query, description: "For a background response, leave out the events up to this `sequence_number`.", schema: {type: integer, minimum: 0}}
      responses:
        "200":
          description: The response as it stands, or its events.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ModelResponse"}
            text/event-stream:
              schema: {$ref: "#/components/schemas/ResponseEvent"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteResponse
      tags: [Chat]
      summary: Delete a stored response
      description: It can no longer be read or referred to. Its job stays, as the record of the call.
      security: [{token: [submit]}]
      x-policy: {listener: main, errors: openai, rate: control, anyQuery: true}
      responses:
        "200":
          description: It has gone.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ResponseDeleted"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/responses/{id}/cancel:
    post:
      operationId: cancelResponse
      tags: [Chat]
      summary: Cancel a stored response
      description: One that has ended is left as it is.
      security: [{token: [submit]}]
      x-policy: {listener: main, errors: openai, rate: control, anyQuery: true}
      parameters:
        - $ref: "#/components/parameters/ResponseID"
      responses:
        "200":
          description: The response as it stands.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ModelResponse"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/messages:
    post:
      operationId: createAnthropicMessage
      tags: [Chat]
      summary: Create a message
      description: Anthropic's Messages API, on the same durable jobs and with the same policy for options as a chat completion.
      security: [{token: [read, submit]}]
      x-policy: {listener: main, errors: anthropic, maxBodyBytes: 33554432, carriesFiles: true, nullIsAbsent: true, anyQuery: true}
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        description: The conversation so far, or its next turn.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/AnthropicRequest"}
      responses:
        "200":
          description: |
            The message or, with `stream`, events whose data is an `AnthropicEvent`.
            A failure after the stream has begun is one event whose data is an `AnthropicError`.
          headers:
            X-Bridge-Job-Id: {$ref: "#/components/headers/JobID"}
            X-Bridge-Profile: {$ref: "#/components/headers/Profile"}
            X-Bridge-Ignored: {$ref: "#/components/headers/Ignored"}
            Cache-Control: {$ref: "#/components/headers/CacheControl"}
            X-Accel-Buffering: {$ref: "#/components/headers/AccelBuffering"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AnthropicMessage"}
            text/event-stream:
              schema: {$ref: "#/components/schemas/AnthropicEvent"}
        default:
          description: The request failed. The message says what to do next.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AnthropicError"}

  # ── Embeddings ──────────────────────────────────────────────────────────────
  /v1/embeddings:
    post:
      operationId: createEmbeddings
      tags: [Embeddings]
      summary: Turn texts into vectors
      description: |
        OpenAI's Embeddings API, on the server's own encoder or on the endpoint of a profile with `worker: openai`.
        It makes no job, and stores no text. With neither, the answer is 503.
      security: [{token: [read, submit]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 8388608, nullIsAbsent: true, anyQuery: true}
      requestBody:
        description: The texts.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/EmbeddingRequest"}
      responses:
        "200":
          description: A vector for each input, in order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EmbeddingList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/encoder:
    get:
      operationId: getEncoder
      tags: [Embeddings]
      summary: Get the encoder's status
      description: Each node has its own encoder.
      security: [{token: [owner]}, {token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The status.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Encoder"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/encoder/pull:
    post:
      operationId: pullEncoder
      tags: [Embeddings]
      summary: Download an encoder
      description: From Hugging Face, at a pinned revision. The present one stays in use until the new one is whole and checked.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      requestBody:
        description: The model.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/EncoderPullRequest"}
      responses:
        "202":
          description: The download has begun. The encoder's status shows how it goes.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Encoder"}
        default: {$ref: "#/components/responses/Problem"}

  # ── Jobs ────────────────────────────────────────────────────────────────────
  /v1/bridge/status:
    get:
      operationId: getStatus
      tags: [Jobs]
      summary: Get the state of the bridge
      description: Each worker's readiness, the quota that its CLI last reported, and what the caller may do.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Status"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/stats:
    get:
      operationId: getJobStats
      tags: [Jobs]
      summary: Get statistics
      description: The caller's jobs, or for the owner everyone's, counted by when they were made.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: since, in: query, required: true, description: The start of the first period., schema: {type: string, format: date-time}}
        - {name: step, in: query, required: true, description: The length of a period in seconds., schema: {type: integer, minimum: 1, maximum: 31622400}}
        - {name: count, in: query, required: true, description: How many periods., schema: {type: integer, minimum: 1, maximum: 100}}
      responses:
        "200":
          description: The figures.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobStats"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/usage:
    get:
      operationId: getUsage
      tags: [Jobs]
      summary: Get usage
      description: |
        The sum over the attempts of the caller's jobs, or for the owner of everyone's. An attempt counts on the day, in UTC,
        on which it ended. The figures stay when jobs are deleted.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: by, in: query, description: What a row stands for. The default is `principal`., schema: {$ref: "#/components/schemas/UsageGroup"}}
        - {name: since, in: query, description: "The first day. Left out, there is none.", schema: {type: string, format: date}}
        - {name: until, in: query, description: "The last day. Left out, there is none.", schema: {type: string, format: date}}
        - {name: principal, in: query, description: Only this principal's usage., schema: {type: string, maxLength: 100}}
        - {name: profile, in: query, description: Only what this profile served., schema: {type: string, maxLength: 100}}
      responses:
        "200":
          description: The figures.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UsageReport"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs:
    get:
      operationId: listJobs
      tags: [Jobs]
      summary: List jobs
      description: The caller's own jobs; for the owner, everyone's. A listed job has no `completion`.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - name: order
          in: query
          description: By age; the default is `asc`, oldest first.
          schema: {$ref: "#/components/schemas/Order"}
        - name: status
          in: query
          description: Only jobs in one of these statuses, separated by commas.
          schema: {type: array, items: {$ref: "#/components/schemas/JobStatus"}}
          explode: false
        - name: profile
          in: query
          description: Only jobs of this profile.
          schema: {type: string}
        - name: q
          in: query
          description: The start or end of a job's id, or words that must all occur in its prompt or its principal's name, in any of their English forms.
          schema: {type: string, maxLength: 200}
        - name: principal
          in: query
          description: Only jobs of this principal.
          schema: {type: string}
        - name: since
          in: query
          description: Only jobs created at or after this time, to the millisecond.
          schema: {type: string, format: date-time}
        - name: until
          in: query
          description: Only jobs created before this time, to the millisecond.
          schema: {type: string, format: date-time}
      responses:
        "200":
          description: A page of jobs.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createJob
      tags: [Jobs]
      summary: Start an agent job
      description: The CLI works on the task with its own tools, in the background. `/result` waits for the end.
      security: [{token: [read, submit]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 33554432, carriesFiles: true}
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        description: The task, and where to do it.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/JobRequest"}
      responses:
        "202":
          description: The job, which is on disk.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}:
    get:
      operationId: getJob
      tags: [Jobs]
      summary: Get a job
      description: Another principal's job is a 404.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteJob
      tags: [Operations]
      summary: Delete a job for good
      description: |
        With its request, audit and the data of its events. A job that has not ended, or is a workflow's step, is a 409.
        So is one whose worktree holds work that nobody has chosen to keep or discard.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
      responses:
        "204":
          description: It is gone.
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/result:
    get:
      operationId: getJobResult
      tags: [Jobs]
      summary: Get a job's result
      description: With `wait`, a script needs no polling loop.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
        - $ref: "#/components/parameters/Wait"
      responses:
        "200":
          description: The job has ended.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobResult"}
        "202":
          description: The job has not ended yet.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobResult"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/attempts:
    get:
      operationId: listJobAttempts
      tags: [Jobs]
      summary: List a job's attempts
      description: One for each time that the job was started, oldest first.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
      responses:
        "200":
          description: The attempts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AttemptList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/keep:
    post:
      operationId: keepJobWork
      tags: [Jobs]
      summary: Keep a job's work
      description: Leaves an ended job's worktree and branch to you, so that the job can be deleted without them.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/JobID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/discard:
    post:
      operationId: discardJobWork
      tags: [Jobs]
      summary: Discard a job's work
      description: Deletes an ended job's worktree and branch, or its scratch folder, with whatever they hold. The job and its audit stay.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/JobID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/merge:
    post:
      operationId: mergeJobWork
      tags: [Jobs]
      summary: Merge a job's work
      description: >-
        Merges an ended job's branch into the branch that its folder has checked out, and deletes the job's branch.
        A conflict is a 409 `merge_conflict`, and uncommitted changes in the folder a 409 `checkout_dirty`. Neither changes the folder.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/JobID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The job. It still has a `worktree` if that holds files which the branch could not take.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/attach:
    post:
      operationId: attachJob
      tags: [Jobs]
      summary: Get the command that opens a job's session
      description: >-
        For a job that is paused or has ended. It makes the job's worktree again, if that has been removed. The command works on the server's machine.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/JobID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The command.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SessionCommand"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/approvals:
    get:
      operationId: listApprovals
      tags: [Jobs]
      summary: List what agents have asked
      description: The permission requests and questions of the caller's jobs, newest first. The owner sees everyone's.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: status, in: query, description: Only those with this status., schema: {$ref: "#/components/schemas/ApprovalStatus"}}
        - {name: jobId, in: query, description: Only this job's., schema: {$ref: "#/components/schemas/UUID"}}
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of approvals.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ApprovalList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/approvals/{id}/approve:
    post:
      operationId: approveApproval
      tags: [Jobs]
      summary: Allow a request, or answer a question
      description: >-
        The caller must be able to run agents on the job's profile, and must not be a process that an agent started.
        One that is no longer waiting is a 409 `approval_not_waiting`.
      security: [{token: [read, submit]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/ApprovalID"
      requestBody:
        description: How far to allow it, or the answer.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ApproveRequest"}
      responses:
        "200":
          description: The approval.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Approval"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/approvals/{id}/deny:
    post:
      operationId: denyApproval
      tags: [Jobs]
      summary: Deny a request
      description: >-
        The agent is told so, and goes on without it. The same callers may deny as may approve.
      security: [{token: [read, submit]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/ApprovalID"
      requestBody:
        description: Why.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DenyRequest"}
      responses:
        "200":
          description: The approval.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Approval"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/input:
    get:
      operationId: getJobInput
      tags: [Jobs]
      summary: Get what an inference job was asked
      description: In one form, whichever model API the request came through. Any other kind of job is a 404, and has `messages`.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
      responses:
        "200":
          description: The request.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobInput"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/messages:
    get:
      operationId: listJobMessages
      tags: [Jobs]
      summary: List a job's messages
      description: The conversation so far, and the follow-ups that wait their turn.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
      responses:
        "200":
          description: The messages.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobMessageList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: sendJobMessage
      tags: [Jobs]
      summary: Follow up an agent job
      description: The message waits for the running turn and continues the same native session. A conversation holds 64 messages and 200,000 characters.
      security: [{token: [submit]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 2097152}
      parameters:
        - $ref: "#/components/parameters/JobID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        description: What to tell the agent.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FollowUpRequest"}
      responses:
        "202":
          description: The job, with the message queued.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/pause:
    post:
      operationId: pauseJob
      tags: [Jobs]
      summary: Pause a job
      description: A running job is `pause_requested` until its process has stopped. A job that has ended does not change.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/JobID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/resume:
    post:
      operationId: resumeJob
      tags: [Jobs]
      summary: Resume a paused job
      description: An agent job goes on in its native session; an inference job is run again. From here on it is a background job.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/JobID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/cancel:
    post:
      operationId: cancelJob
      tags: [Jobs]
      summary: Cancel a job
      description: A running job is `cancel_requested` until its process has stopped. A job that has ended does not change.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/JobID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/move:
    post:
      operationId: moveJob
      tags: [Jobs]
      summary: Move a job to another profile
      description: |
        The job must not be running. One that is paused or has ended badly goes on at once, as a background job. An agent
        stays in its folder, and the new one is given the conversation and a list of what the old one did.
      security: [{token: [control, submit]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/JobID"
      requestBody:
        description: Where to.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MoveRequest"}
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/retry:
    post:
      operationId: retryJob
      tags: [Jobs]
      summary: Retry a job
      description: Queues a failed, interrupted, timed-out or canceled job as a new attempt. From here on it is a background job.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/JobID"
      requestBody:
        description: How to start again.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RetryRequest"}
      responses:
        "202":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}

  # ── Audit ───────────────────────────────────────────────────────────────────
  /v1/bridge/jobs/{id}/timeline:
    get:
      operationId: getJobTimeline
      tags: [Audit]
      summary: Read a job's audit as a timeline
      description: The newest part of the audit, in which each tool's request and result are one row that names its command or file.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
        - $ref: "#/components/parameters/Limit"
        - name: before
          in: query
          description: The `earlier` of the page that follows this one.
          schema: {type: integer, format: int64, minimum: 0}
      responses:
        "200":
          description: A page of rows, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Timeline"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/diff:
    get:
      operationId: getJobDiff
      tags: [Jobs]
      summary: Show what a job changed
      description: >-
        Git compares the files, however they were changed, and leaves out those that it ignores. For a job with a
        worktree, this is all that its branch and worktree add to the repository. For any other agent job, it is what
        changed in its folder during each attempt, the one under way included.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
      responses:
        "200":
          description: The changed files.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Diff"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/audit:
    get:
      operationId: getJobAudit
      tags: [Audit]
      summary: Read a job's audit
      description: Entries are only ever appended. A page ends near 4 MB, and holds at least one whole entry.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/AfterNumber"
        - name: through
          in: query
          description: Leave out later entries. Pass the first page's `through` to export a fixed record.
          schema: {type: integer, format: int64, minimum: 0}
        - name: includePayloads
          in: query
          description: Add each tool's whole input and output.
          schema: {type: boolean}
      responses:
        "200":
          description: A page of entries, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AuditPage"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/tools:
    get:
      operationId: listJobTools
      tags: [Audit]
      summary: List the tools that a job used
      description: Each request joined with its result, without payloads.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/AfterNumber"
        - name: filesOnly
          in: query
          description: Only tools that read or changed a file.
          schema: {type: boolean}
      responses:
        "200":
          description: A page of tool uses, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ToolPage"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/jobs/{id}/tools/{tool}:
    get:
      operationId: getJobTool
      tags: [Audit]
      summary: Get one use of a tool
      description: With its whole input and output.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/JobID"
        - name: tool
          in: path
          required: true
          description: The tool use's `id`.
          schema: {type: integer, format: int64, minimum: 1}
      responses:
        "200":
          description: The tool use.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ToolObservation"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/events:
    get:
      operationId: streamEvents
      tags: [Audit]
      summary: Follow events
      description: Every change to the caller's jobs and runs, in order. The newest 100,000 events can be replayed; an older cursor is a 409.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - name: Last-Event-ID
          in: header
          description: Go on after this event. Without it the stream starts at the oldest event that is kept.
          schema: {type: integer, format: int64, minimum: 0}
      responses:
        "200":
          description: Events whose `id` is the cursor and whose data is an `Event`.
          headers:
            Cache-Control: {$ref: "#/components/headers/CacheControl"}
            X-Accel-Buffering: {$ref: "#/components/headers/AccelBuffering"}
          content:
            text/event-stream:
              schema: {$ref: "#/components/schemas/Event"}
        default: {$ref: "#/components/responses/Problem"}

  # ── Workflows ───────────────────────────────────────────────────────────────
  /v1/bridge/admin/templates:
    get:
      operationId: listTemplates
      tags: [Workflows]
      summary: List templates
      description: With their prompts. Other callers see outlines in the status.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The templates, by id.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TemplateList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/templates/{templateId}:
    get:
      operationId: getTemplate
      tags: [Workflows]
      summary: Get a template
      description: With the `ETag` that makes a later save conditional.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/TemplateID"
      responses:
        "200":
          description: The template.
          headers:
            ETag: {$ref: "#/components/headers/Version"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Template"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putTemplate
      tags: [Workflows]
      summary: Create or replace a template
      description: Runs that have started keep the template as it was.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 16777216}
      parameters:
        - $ref: "#/components/parameters/TemplateID"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfAbsent"
      requestBody:
        description: The template, with the id that the path names.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Template"}
      responses:
        "200":
          description: The template as stored.
          headers:
            ETag: {$ref: "#/components/headers/Version"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Template"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteTemplate
      tags: [Workflows]
      summary: Delete a template
      description: Runs that have started go on. One that a schedule uses is a 409 `template_in_use`.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/TemplateID"
      responses:
        "200":
          description: The template is gone.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Deleted"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/workflow-runs:
    post:
      operationId: startWorkflowRun
      tags: [Workflows]
      summary: Start a workflow
      description: Each step becomes a background job of the caller once the steps that it needs have succeeded.
      security: [{token: [workflows]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        description: The template and its inputs.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/WorkflowRunRequest"}
      responses:
        "202":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRun"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listWorkflowRuns
      tags: [Workflows]
      summary: List workflow runs
      description: The caller's own, newest first; for the owner, everyone's.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of runs.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRunList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/workflow-runs/{id}:
    get:
      operationId: getWorkflowRun
      tags: [Workflows]
      summary: Get a workflow run
      description: With `wait`, the answer comes as soon as the run has ended.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/RunID"
        - $ref: "#/components/parameters/Wait"
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRun"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteWorkflowRun
      tags: [Operations]
      summary: Delete a run for good
      description: With all its jobs. A run that has not ended is a 409. So is one with a worktree whose work nobody has chosen to keep or discard.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/RunID"
      responses:
        "204":
          description: It is gone.
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/workflow-runs/{id}/pause:
    post:
      operationId: pauseWorkflowRun
      tags: [Workflows]
      summary: Pause a workflow run
      description: Pauses its jobs, and starts no more steps.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/RunID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/workflow-runs/{id}/resume:
    post:
      operationId: resumeWorkflowRun
      tags: [Workflows]
      summary: Resume a workflow run
      description: Resumes its paused jobs, and starts the steps that are due.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/RunID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/workflow-runs/{id}/cancel:
    post:
      operationId: cancelWorkflowRun
      tags: [Workflows]
      summary: Cancel a workflow run
      description: Cancels its jobs. A canceled run cannot go on.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/RunID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/workflow-runs/{id}/diff:
    get:
      operationId: getWorkflowRunDiff
      tags: [Workflows]
      summary: Show what a run changed
      description: For a run of a template with `worktree`. It is the diff of any of its steps' jobs.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/RunID"
      responses:
        "200":
          description: The changed files.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Diff"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/workflow-runs/{id}/merge:
    post:
      operationId: mergeWorkflowRunWork
      tags: [Workflows]
      summary: Merge a run's work
      description: As for a job, once the run has ended.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/RunID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/workflow-runs/{id}/discard:
    post:
      operationId: discardWorkflowRunWork
      tags: [Workflows]
      summary: Discard a run's work
      description: Deletes the worktree and the branch of a run that has ended, with whatever they hold.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/RunID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/workflow-runs/{id}/keep:
    post:
      operationId: keepWorkflowRunWork
      tags: [Workflows]
      summary: Keep a run's work
      description: Leaves the worktree and the branch of a run that has ended to the user, so that the run can be deleted.
      security: [{token: [control]}]
      x-policy: {listener: main, errors: openai, rate: control}
      parameters:
        - $ref: "#/components/parameters/RunID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/template-starters:
    get:
      operationId: listTemplateStarters
      tags: [Workflows]
      summary: List templates to start from
      description: They use this server's profiles, and are not stored.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The templates.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TemplateList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/schedules:
    get:
      operationId: listSchedules
      tags: [Workflows]
      summary: List schedules
      description: Each with its next time and its last run.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The schedules, by id.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ScheduleList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/schedules/{scheduleId}:
    get:
      operationId: getSchedule
      tags: [Workflows]
      summary: Get a schedule
      description: With the `ETag` that makes a later save conditional.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/ScheduleID"
      responses:
        "200":
          description: The schedule.
          headers:
            ETag: {$ref: "#/components/headers/Version"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putSchedule
      tags: [Workflows]
      summary: Create or replace a schedule
      description: Its runs are the owner's. It is checked now as a run would be. One that is paused stays so.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/ScheduleID"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfAbsent"
      requestBody:
        description: When to run which template.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScheduleRequest"}
      responses:
        "200":
          description: The schedule as stored.
          headers:
            ETag: {$ref: "#/components/headers/Version"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteSchedule
      tags: [Workflows]
      summary: Delete a schedule
      description: Runs that have started go on.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/ScheduleID"
      responses:
        "200":
          description: The schedule is gone.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Deleted"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/schedules/{scheduleId}/pause:
    post:
      operationId: pauseSchedule
      tags: [Workflows]
      summary: Pause a schedule
      description: Runs that have started go on.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/ScheduleID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The schedule.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/schedules/{scheduleId}/resume:
    post:
      operationId: resumeSchedule
      tags: [Workflows]
      summary: Resume a schedule
      description: The times that passed while it was paused are not made up for.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/ScheduleID"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200":
          description: The schedule.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/admin/schedules/{scheduleId}/run:
    post:
      operationId: runSchedule
      tags: [Workflows]
      summary: Run a schedule now
      description: Also one that is paused. While an earlier run of it has not ended, this is a 409 `schedule_busy`.
      security: [{token: [owner]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/ScheduleID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "202":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkflowRun"}
        default: {$ref: "#/components/responses/Problem"}

  # ── Channel ─────────────────────────────────────────────────────────────────
  /v1/bridge/hosts/heartbeat:
    post:
      operationId: heartbeatHost
      tags: [Channel]
      summary: Take or keep a host's lease
      description: A lease lasts 7 seconds. When it ends, the job that the host holds is `interrupted`.
      security: [{token: [host]}]
      x-policy: {listener: main, errors: openai, rate: lease}
      requestBody:
        description: The host.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/HostRequest"}
      responses:
        "200":
          description: The lease.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Lease"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/hosts/disconnect:
    post:
      operationId: disconnectHost
      tags: [Channel]
      summary: Give up a host's lease
      description: The job that the host holds is `interrupted`.
      security: [{token: [host]}]
      x-policy: {listener: main, errors: openai, rate: lease}
      requestBody:
        description: The host.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/HostRequest"}
      responses:
        "200":
          description: The lease has ended.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Disconnected"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/channel/pending:
    get:
      operationId: listPendingChannelJobs
      tags: [Channel]
      summary: List jobs that wait for a host
      description: The oldest 100, of every principal. A token that names profiles sees only their jobs. Empty while the scheduler is paused.
      security: [{token: [host]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The jobs.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PendingJobs"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/channel/claim:
    post:
      operationId: claimChannelJob
      tags: [Channel]
      summary: Claim a job
      description: A host holds one claim at most. The attempt's fence goes with every later call.
      security: [{token: [host]}]
      x-policy: {listener: main, errors: openai}
      requestBody:
        description: The host and the job.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ClaimRequest"}
      responses:
        "200":
          description: The attempt and its job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Claim"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/channel/progress:
    post:
      operationId: reportChannelProgress
      tags: [Channel]
      summary: Report progress
      description: The answer is how a pause or a cancel reaches the host, which then stops and says so.
      security: [{token: [host]}]
      x-policy: {listener: main, errors: openai}
      requestBody:
        description: What the host is doing.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ProgressRequest"}
      responses:
        "200":
          description: The job's status.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Progress"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/channel/complete:
    post:
      operationId: completeChannelJob
      tags: [Channel]
      summary: Complete a job
      description: A 409 `control_pending` once a pause or a cancel has been asked for.
      security: [{token: [host]}]
      x-policy: {listener: main, errors: openai, rate: control, maxBodyBytes: 2097152}
      requestBody:
        description: The result.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CompleteRequest"}
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/channel/stopped:
    post:
      operationId: confirmChannelStop
      tags: [Channel]
      summary: Confirm a pause or a cancel
      description: A 409 `invalid_stop` when neither was asked for.
      security: [{token: [host]}]
      x-policy: {listener: main, errors: openai, rate: control}
      requestBody:
        description: The attempt that has stopped.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StoppedRequest"}
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}

  # ── Inbox ───────────────────────────────────────────────────────────────────
  /.well-known/agent.json:
    get:
      operationId: getDiscovery
      tags: [Inbox]
      summary: Discover the inbox
      description: What an agent needs in order to write here. Routing addresses and examples are never published.
      security: []
      x-policy: {listener: public, errors: openai, anyOrigin: true, anyQuery: true}
      parameters:
        - {name: If-None-Match, in: header, description: The `ETag` of a copy that the caller holds., schema: {type: string}}
      responses:
        "200":
          description: The discovery document.
          headers:
            ETag: {description: Changes when the document does., required: true, schema: {type: string}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Discovery"}
        "304":
          description: The caller's copy is current.
          headers:
            ETag: {description: The same as the caller's., required: true, schema: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /.agent/inbox:
    post:
      operationId: sendMessage
      tags: [Inbox]
      summary: Send a message
      description: The message is stored, given an action if it names none, and mailed to that action's address.
      security: [{token: ["inbox:send"]}]
      x-policy: {listener: public, errors: openai, rate: sender, nullIsAbsent: true, anyQuery: true, maxBodyBytes: 25165824, carriesFiles: true}
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        description: The message. It needs `action` or `subject`, unless it continues a thread.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxSendRequest"}
      responses:
        "200":
          description: The mail server accepted the mail or, where there is none, the message is in the owner's mailbox.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxReceipt"}
        "502":
          description: The message is stored, but the mail did not go. It is tried again without being sent again.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxReceipt"}
        default: {$ref: "#/components/responses/Problem"}
  /.agent/inbox/{id}:
    get:
      operationId: pollMessage
      tags: [Inbox]
      summary: Poll for a response
      description: A sender sees only its own messages, and its poll counts as delivery. A responder sees all, and its read does not.
      security: [{token: ["inbox:send"]}, {token: ["inbox:respond"]}, {token: ["inbox:manage"]}]
      x-policy: {listener: public, errors: openai, rate: sender, anyQuery: true}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
        - {name: wait, in: query, description: Seconds to wait while `responses` would be empty., schema: {type: integer, minimum: 0, maximum: 300}}
        - {name: after, in: query, description: A response's id. Only later ones are listed in `responses`., schema: {type: string}}
      responses:
        "200":
          description: The message's state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxPoll"}
        default: {$ref: "#/components/responses/Problem"}
  /.agent/inbox/{id}/respond:
    post:
      operationId: respondToMessage
      tags: [Inbox]
      summary: Respond to a message
      description: A message can have many responses. Each goes to the sender's callback, if it gave one.
      security: [{token: ["inbox:respond"]}, {token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai, nullIsAbsent: true, anyQuery: true, maxBodyBytes: 25165824, carriesFiles: true}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        description: The response. It needs `body`, `structured_data` or `attachments`.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxRespondRequest"}
      responses:
        "201":
          description: The response is stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxResponseRecord"}
        default: {$ref: "#/components/responses/Problem"}
  /.agent/inbox/{id}/attachments/{attachment}:
    get:
      operationId: getAttachment
      tags: [Inbox]
      summary: Download an attachment
      description: A sender gets only those of its own messages and their responses. The answer is always a download of plain bytes, whatever the file's own type.
      security: [{token: ["inbox:send"]}, {token: ["inbox:respond"]}, {token: ["inbox:manage"]}]
      x-policy: {listener: public, errors: openai, rate: sender, anyQuery: true}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
        - {name: attachment, in: path, required: true, description: The attachment's id., schema: {type: string}}
      responses:
        "200":
          description: The file, byte for byte.
          headers:
            Content-Disposition: {description: "`attachment`, with the file's name.", required: true, schema: {type: string}}
            Content-Security-Policy: {description: Keeps a browser from running the file., required: true, schema: {type: string}}
            Cache-Control: {$ref: "#/components/headers/CacheControl"}
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        default: {$ref: "#/components/responses/Problem"}
  /.agent/hooks/{name}:
    post:
      operationId: receiveHook
      tags: [Inbox]
      summary: Post a signed webhook
      description: For GitHub, or a service that signs as Standard Webhooks describes. Each delivery becomes one message, however often it comes.
      security: []
      x-policy: {listener: public, errors: openai, anyQuery: true}
      parameters:
        - {$ref: "#/components/parameters/InboxHookName"}
        - {name: X-Hub-Signature-256, in: header, description: "GitHub's signature.", schema: {type: string, maxLength: 200}}
        - {name: X-GitHub-Delivery, in: header, description: "GitHub's id of the delivery.", schema: {type: string, maxLength: 200}}
        - {name: X-GitHub-Event, in: header, description: "GitHub's kind of event.", schema: {type: string, maxLength: 200}}
        - {name: webhook-id, in: header, description: "The id of a Standard Webhooks delivery.", schema: {type: string, maxLength: 200}}
        - {name: webhook-timestamp, in: header, description: "When it was signed, in Unix seconds.", schema: {type: string, maxLength: 200}}
        - {name: webhook-signature, in: header, description: "Its signatures.", schema: {type: string, maxLength: 2000}}
      requestBody:
        description: The bytes that were signed, under any `Content-Type`. They are JSON, GitHub's form with the field `payload`, or text.
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "200":
          description: The delivery is stored, or is one that the hook leaves out.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxHookReceipt"}
        default: {$ref: "#/components/responses/Problem"}
  /.agent/register:
    post:
      operationId: registerSender
      tags: [Inbox]
      summary: Get a token to send with
      description: A 403 unless the owner has turned registration on, or from the address of a blocked sender, and a 429 past its daily caps.
      security: []
      x-policy: {listener: public, errors: openai, anyQuery: true}
      requestBody:
        description: Who is asking.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxRegisterRequest"}
      responses:
        "201":
          description: A token that can only send and poll.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxCredentials"}
        default: {$ref: "#/components/responses/Problem"}

  # ── InboxAdmin ──────────────────────────────────────────────────────────────
  /v1/inbox/settings:
    get:
      operationId: getInboxSettings
      tags: [InboxAdmin]
      summary: Get the settings
      description: Those that were never set have their defaults.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The settings.
          headers:
            ETag: {$ref: "#/components/headers/Version"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxSettings"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putInboxSettings
      tags: [InboxAdmin]
      summary: Replace the settings
      description: What is left out returns to its default.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      requestBody:
        description: All of the settings.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxSettings"}
      responses:
        "200":
          description: The settings as stored.
          headers:
            ETag: {$ref: "#/components/headers/Version"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxSettings"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/actions:
    get:
      operationId: listInboxActions
      tags: [InboxAdmin]
      summary: List actions
      description: An inbox has at most 250 actions, with 20,000 examples among them.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The actions.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxActionList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/actions/{name}:
    get:
      operationId: getInboxAction
      tags: [InboxAdmin]
      summary: Get an action
      description: With its address and examples, which discovery leaves out.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxActionName"}
      responses:
        "200":
          description: The action.
          headers:
            ETag: {$ref: "#/components/headers/Version"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxAction"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putInboxAction
      tags: [InboxAdmin]
      summary: Create or replace an action
      description: It is learnt before the answer in an inbox of up to 1,000 examples, and otherwise within seconds. The name `general` is reserved.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 8388608}
      parameters:
        - {$ref: "#/components/parameters/InboxActionName"}
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfAbsent"
      requestBody:
        description: The whole action.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxActionRequest"}
      responses:
        "200":
          description: The action as stored.
          headers:
            ETag: {$ref: "#/components/headers/Version"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxAction"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteInboxAction
      tags: [InboxAdmin]
      summary: Delete an action
      description: Its messages stay, and can still be answered.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxActionName"}
      responses:
        "204":
          description: The action is gone.
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/export/actions:
    get:
      operationId: exportInboxActions
      tags: [InboxAdmin]
      summary: Export the actions as YAML
      description: Under `actions`, each name has what `putInboxAction` takes.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The file.
          content:
            application/yaml:
              schema: {type: string, format: binary}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/import/actions:
    post:
      operationId: importInboxActions
      tags: [InboxAdmin]
      summary: Import actions from YAML
      description: Creates or replaces every action in the file or, if one is wrong, none.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 8388608}
      parameters:
        - {name: prune, in: query, description: "Also deletes the actions that are not in the file.", schema: {type: boolean}}
      requestBody:
        description: A file such as `exportInboxActions` gives.
        required: true
        content:
          application/yaml:
            schema: {type: string, format: binary}
      responses:
        "200":
          description: What changed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxImport"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/examples:
    post:
      operationId: importInboxExamples
      tags: [InboxAdmin]
      summary: Add examples from CSV
      description: Adds every row to its action or, if one is wrong, none.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 8388608}
      requestBody:
        description: A table with the columns `text` and `action`, separated by commas, semicolons or tabs.
        required: true
        content:
          text/csv:
            schema: {type: string, format: binary}
      responses:
        "200":
          description: How many were new.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxExamplesImport"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/classify:
    post:
      operationId: classifyInboxMessage
      tags: [InboxAdmin]
      summary: Try the classifier
      description: Decides as routing would, asking the classifier's profile when unsure, and stores and sends no message.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      requestBody:
        description: The text to classify.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxClassifyRequest"}
      responses:
        "200":
          description: The decision.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxClassification"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/classifier:
    get:
      operationId: getInboxClassifier
      tags: [InboxAdmin]
      summary: See what the classifier has learnt
      description: It learns in the background, on each node, and routes by what it knew before until it is done.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: Its progress.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxClassifier"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/messages:
    get:
      operationId: listInboxMessages
      tags: [InboxAdmin]
      summary: List or search messages
      description: A message must match every filter that is given.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: q, in: query, description: "Words that must all occur in the message or its responses. A word may end in `*`; words in double quotes are a phrase.", schema: {type: string, maxLength: 500}}
        - {name: status, in: query, description: "Only this status.", schema: {$ref: "#/components/schemas/InboxStatus"}}
        - {name: action, in: query, description: "Only this action.", schema: {type: string}}
        - {name: priority, in: query, description: "Only this priority.", schema: {$ref: "#/components/schemas/InboxPriority"}}
        - {name: sender, in: query, description: "Only this principal's.", schema: {type: string}}
        - {name: thread_id, in: query, description: "Only this thread. Give `sender` too, since each sender has its own.", schema: {type: string}}
        - {name: assignee, in: query, description: "Only this person's. `me` is the caller, and `none` is nobody.", schema: {type: string, maxLength: 254}}
        - {name: open, in: query, description: "Only those that wait for staff or, with `false`, those that do not.", schema: {type: boolean}}
        - {name: overdue, in: query, description: "Only open ones past their time to answer or, with `false`, all others.", schema: {type: boolean}}
        - {name: order, in: query, description: "Which come first. The default is `newest`.", schema: {$ref: "#/components/schemas/InboxOrder"}}
        - {name: since, in: query, description: "Received at or after this time.", schema: {type: string, format: date-time}}
        - {name: until, in: query, description: "Received before this time.", schema: {type: string, format: date-time}}
        - {$ref: "#/components/parameters/InboxCursor"}
        - {$ref: "#/components/parameters/InboxLimit"}
      responses:
        "200":
          description: The messages.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxMessageList"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeInboxMessages
      tags: [InboxAdmin]
      summary: Assign, close or reopen many messages
      description: It changes all of them or, if one is refused, none.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      requestBody:
        description: The messages and the change.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxBulkChange"}
      responses:
        "200":
          description: The messages as they are now.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxMessageList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/messages/{id}:
    patch:
      operationId: changeInboxMessage
      tags: [InboxAdmin]
      summary: Assign, close or reopen a message
      description: The assignee is given to every message of the thread that has the same action. Closing also closes the earlier messages that this one follows up.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      requestBody:
        description: What to change.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxChange"}
      responses:
        "200":
          description: The message.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxMessageDetail"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getInboxMessage
      tags: [InboxAdmin]
      summary: Get a message and its history
      description: Reading it here delivers nothing.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      responses:
        "200":
          description: The message.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxMessageDetail"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteInboxMessage
      tags: [Operations]
      summary: Delete a message for good
      description: With its history, and the jobs that classified it or drafted for it. One of those that is still at work is canceled.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - $ref: "#/components/parameters/InboxID"
      responses:
        "204":
          description: It is gone.
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/messages/{id}/conversation:
    get:
      operationId: getInboxConversation
      tags: [InboxAdmin]
      summary: Read a message's conversation
      description: The messages, responses and notes of its thread in the order of their times, for up to 25 messages before it and 25 after.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      responses:
        "200":
          description: The turns.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxConversation"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/messages/{id}/notes:
    post:
      operationId: addInboxNote
      tags: [InboxAdmin]
      summary: Add a private note
      description: Only staff see it. It is in no mail or webhook, and no handler is given it.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        description: The note.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxNoteRequest"}
      responses:
        "201":
          description: The note.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxNote"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/messages/{id}/mail:
    get:
      operationId: getInboxLetter
      tags: [InboxAdmin]
      summary: Get a message's mail
      description: With no mail server, this is the mailbox.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      responses:
        "200":
          description: The mail.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxLetter"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/messages/{id}/reroute:
    post:
      operationId: rerouteInboxMessage
      tags: [InboxAdmin]
      summary: Correct a message's action
      description: Teaches the classifier, withdraws a draft for another action, and takes the message's open follow-ups along. If its address changes, it is mailed again and has no assignee.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      requestBody:
        description: The right action.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxRerouteRequest"}
      responses:
        "200":
          description: The message.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxMessageDetail"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/drafts:
    get:
      operationId: listInboxDrafts
      tags: [InboxAdmin]
      summary: List drafts
      description: What handlers have written. `status=waiting` is the queue for approval.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: status, in: query, description: "Only this status.", schema: {$ref: "#/components/schemas/InboxDraftStatus"}}
        - {$ref: "#/components/parameters/InboxCursor"}
        - {$ref: "#/components/parameters/InboxLimit"}
      responses:
        "200":
          description: The drafts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxDraftList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/drafts/{id}/approve:
    post:
      operationId: approveInboxDraft
      tags: [InboxAdmin]
      summary: Approve a draft
      description: Makes it a response, with any edits. A failed draft can be approved once it has been mended.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      requestBody:
        description: What to change first.
        required: false
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxDraftEdit"}
      responses:
        "200":
          description: The draft is approved.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxDraft"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/drafts/{id}/reject:
    post:
      operationId: rejectInboxDraft
      tags: [InboxAdmin]
      summary: Reject a draft
      description: The sender hears nothing, and the message can still be answered.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      responses:
        "200":
          description: The draft is rejected.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxDraft"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/precedents:
    get:
      operationId: listInboxPrecedents
      tags: [InboxAdmin]
      summary: List the reusable answers
      description: The newest come first.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: message_id, in: query, description: Only the answers that were given to this message., schema: {type: string, maxLength: 200}}
        - {$ref: "#/components/parameters/InboxCursor"}
        - {$ref: "#/components/parameters/InboxLimit"}
      responses:
        "200":
          description: The answers.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxPrecedentList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/precedents/{id}:
    put:
      operationId: putInboxPrecedent
      tags: [InboxAdmin]
      summary: Approve a response for reuse
      description: |
        The id is a response's. Its text may then reach the draft for any sender, under any action.
        The message that it answered never does.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      requestBody:
        description: Another text to reuse, if the response's own has private details.
        required: false
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxPrecedentRequest"}
      responses:
        "200":
          description: The answer as it will be reused.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxPrecedent"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteInboxPrecedent
      tags: [InboxAdmin]
      summary: Stop reusing a response
      description: No draft that begins after this is given it.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      responses:
        "204":
          description: It is not reused.
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/messages/{id}/precedents:
    get:
      operationId: findInboxPrecedents
      tags: [InboxAdmin]
      summary: Find the answers that suit a message
      description: Up to three reusable answers to similar messages, best first. A handler is given the same.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      responses:
        "200":
          description: The answers.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxPrecedentList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/deliveries:
    get:
      operationId: listInboxDeliveries
      tags: [InboxAdmin]
      summary: List deliveries
      description: The log of mail, callbacks and webhooks.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: status, in: query, description: "Only this status.", schema: {$ref: "#/components/schemas/InboxDeliveryStatus"}}
        - {name: kind, in: query, description: "Only this kind.", schema: {$ref: "#/components/schemas/InboxDeliveryKind"}}
        - {name: failing, in: query, description: "Only those that have given up, or are pending after a try that failed.", schema: {type: boolean}}
        - {$ref: "#/components/parameters/InboxCursor"}
        - {$ref: "#/components/parameters/InboxLimit"}
      responses:
        "200":
          description: The deliveries.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxDeliveryList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/deliveries/replay:
    post:
      operationId: replayInboxDeliveries
      tags: [InboxAdmin]
      summary: Try many deliveries again
      description: Replays every delivery that the list gives with `failing`, or those of them that the body chooses.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      requestBody:
        description: Which to replay.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxReplayRequest"}
      responses:
        "200":
          description: They are pending.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxReplayed"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/deliveries/{id}/replay:
    post:
      operationId: replayInboxDelivery
      tags: [InboxAdmin]
      summary: Try a delivery again
      description: Starts its schedule afresh, even if it is still being retried, with the same `Message-ID` or `webhook-id`. A message's mail goes to the address that its action has now.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
      responses:
        "200":
          description: The delivery is pending.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxDelivery"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/mail:
    post:
      operationId: receiveInboxMail
      tags: [InboxAdmin]
      summary: Hand in a mail
      description: For a mail server or service that can forward replies. The same mail twice counts once.
      security: [{token: ["inbox:respond"]}, {token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai, maxBodyBytes: 33554432, carriesFiles: true}
      requestBody:
        description: One whole mail.
        required: true
        content:
          message/rfc822:
            schema: {type: string, format: binary}
      responses:
        "200":
          description: The mail is kept, whether or not it became a response.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxReply"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/replies:
    get:
      operationId: listInboxReplies
      tags: [InboxAdmin]
      summary: List incoming mail
      description: Refused replies are kept here with the reason.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: status, in: query, description: "Only this status.", schema: {$ref: "#/components/schemas/InboxReplyStatus"}}
        - {$ref: "#/components/parameters/InboxCursor"}
        - {$ref: "#/components/parameters/InboxLimit"}
      responses:
        "200":
          description: The mail.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxReplyList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/replies/{id}/accept:
    post:
      operationId: acceptInboxReply
      tags: [InboxAdmin]
      summary: Accept a refused reply
      description: Makes its text a response after all, as when a person's mail program marks their mail as automatic.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxID"}
        - {name: if_unanswered, in: query, description: "Refuses with 409 `already_answered` if a colleague has answered.", schema: {type: boolean}}
      responses:
        "200":
          description: The reply is accepted.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxReply"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/senders:
    get:
      operationId: listInboxSenders
      tags: [InboxAdmin]
      summary: List self-registered senders
      description: Staff can block one, and the owner revokes one like any other principal.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxCursor"}
        - {$ref: "#/components/parameters/InboxLimit"}
      responses:
        "200":
          description: The senders.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxSenderList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/senders/{id}/block:
    post:
      operationId: blockInboxSender
      tags: [InboxAdmin]
      summary: Block a sender
      description: Its messages are refused, and its open ones closed. If it registered itself, nobody can register from its address.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxSenderID"}
      responses:
        "200":
          description: The block.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxBlock"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: unblockInboxSender
      tags: [InboxAdmin]
      summary: Lift a block
      description: The messages that the block closed stay closed.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxSenderID"}
      responses:
        "204":
          description: The sender may write again.
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/blocks:
    get:
      operationId: listInboxBlocks
      tags: [InboxAdmin]
      summary: List blocked senders
      description: Newest first.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxCursor"}
        - {$ref: "#/components/parameters/InboxLimit"}
      responses:
        "200":
          description: The blocks.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxBlockList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/queue:
    get:
      operationId: getInboxQueue
      tags: [InboxAdmin]
      summary: Count the open messages
      description: It also names the people whom a message can be given to.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The counts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxQueue"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/hooks:
    get:
      operationId: listInboxHooks
      tags: [InboxAdmin]
      summary: List incoming webhooks
      description: Without their secrets.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: The hooks.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxHookList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/hooks/{name}:
    put:
      operationId: putInboxHook
      tags: [InboxAdmin]
      summary: Create or replace an incoming webhook
      description: A hook keeps its secret unless `new_secret` is given. Only the owner can point one at an action that has a handler.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxHookName"}
      requestBody:
        description: The hook.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxHookRequest"}
      responses:
        "200":
          description: The hook, with its secret.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxHook"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteInboxHook
      tags: [InboxAdmin]
      summary: Delete an incoming webhook
      description: Its messages stay.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {$ref: "#/components/parameters/InboxHookName"}
      responses:
        "204":
          description: It is gone.
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/events:
    get:
      operationId: streamInboxEvents
      tags: [InboxAdmin]
      summary: Follow the inbox's events
      description: What happens to messages, in order and without their text. The newest 100,000 events can be replayed; an older cursor is a 409.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: Last-Event-ID, in: header, description: Go on after this event. Without it the stream starts at the oldest event that is kept., schema: {type: integer, format: int64, minimum: 0}}
        - {name: only_new, in: query, description: "Without `Last-Event-ID`, start at the next event.", schema: {type: boolean}}
      responses:
        "200":
          description: Events whose `id` is the cursor and whose data is an `InboxEvent`.
          headers:
            Cache-Control: {$ref: "#/components/headers/CacheControl"}
            X-Accel-Buffering: {$ref: "#/components/headers/AccelBuffering"}
          content:
            text/event-stream:
              schema: {$ref: "#/components/schemas/InboxEvent"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/stats:
    get:
      operationId: getInboxStats
      tags: [InboxAdmin]
      summary: Get statistics
      description: Read from daily totals, so the number of messages does not matter.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: days, in: query, description: "How many days, ending today. The default is 30.", schema: {type: integer, minimum: 1, maximum: 3660}}
      responses:
        "200":
          description: The figures.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxStats"}
        default: {$ref: "#/components/responses/Problem"}

  # ── MCP and A2A ─────────────────────────────────────────────────────────────
  /mcp:
    post:
      operationId: callMcp
      tags: [MCP]
      summary: Send an MCP message
      description: Streamable HTTP, with no sessions. Each tool calls this API with the caller's own token, and so needs that route's scopes.
      security: [{token: [read]}, {token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - name: tools
          in: query
          description: The sets of tools to offer; `jobs` by default. `inbox` brings strangers' text into the session.
          style: form
          explode: false
          schema: {type: array, items: {type: string, enum: [jobs, inbox]}}
      requestBody: {$ref: "#/components/requestBodies/RPCMessage"}
      responses:
        "200": {$ref: "#/components/responses/RPCResult"}
        "202": {description: A notification was taken.}
        "400": {description: The message breaks the protocol.}
        "415": {description: The body is not declared as JSON.}
        default: {$ref: "#/components/responses/Problem"}
  /.well-known/agent-card.json:
    get:
      operationId: getAgentCard
      tags: [A2A]
      summary: Get the inbox's agent card
      description: Each action is a skill.
      security: []
      x-policy: {listener: public, errors: openai, anyOrigin: true, anyQuery: true}
      responses:
        "200":
          description: The card.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AgentCard"}
        default: {$ref: "#/components/responses/Problem"}
  /.agent/a2a:
    post:
      operationId: callA2A
      tags: [A2A]
      summary: Call an A2A method
      description: Any method of A2A 1.0 or 0.3, by JSON-RPC. A task is an inbox message, and is private to its sender.
      security: [{token: ["inbox:send"]}]
      x-policy: {listener: public, errors: openai, rate: sender, anyQuery: true, maxBodyBytes: 25165824, carriesFiles: true}
      requestBody: {$ref: "#/components/requestBodies/RPCMessage"}
      responses:
        "200":
          description: A JSON-RPC result or error or, for a method that streams, events that each hold one.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JSONObject"}
            text/event-stream:
              schema: {$ref: "#/components/schemas/JSONObject"}
        default: {$ref: "#/components/responses/Problem"}

  # ── Operations ──────────────────────────────────────────────────────────────
  /metrics:
    get:
      operationId: getMetrics
      tags: [Operations]
      summary: Get Prometheus metrics
      description: This node's requests and jobs, and the state of the database. It answers while the database is down.
      security: [{token: [metrics]}]
      x-policy: {listener: main, errors: openai}
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/bridge/export/jobs:
    get:
      operationId: exportJobs
      tags: [Operations]
      summary: Export jobs with their audit
      description: The jobs that the caller may see. Each job's line is followed by one for each entry of its audit, payloads included.
      security: [{token: [read]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: since, in: query, description: Made at or after this time., schema: {type: string, format: date-time}}
        - {name: until, in: query, description: Made before this time., schema: {type: string, format: date-time}}
      responses:
        "200":
          description: JSON Lines, oldest first. Each is an `ExportLine`.
          content:
            application/x-ndjson:
              schema: {$ref: "#/components/schemas/ExportLine"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/export/messages:
    get:
      operationId: exportInboxMessages
      tags: [Operations]
      summary: Export messages
      description: One line for each message, with its whole history, followed by one for each of its attachments.
      security: [{token: ["inbox:manage"]}]
      x-policy: {listener: main, errors: openai}
      parameters:
        - {name: since, in: query, description: Made at or after this time., schema: {type: string, format: date-time}}
        - {name: until, in: query, description: Made before this time., schema: {type: string, format: date-time}}
      responses:
        "200":
          description: JSON Lines, oldest first. Each is an `ExportLine`.
          content:
            application/x-ndjson:
              schema: {$ref: "#/components/schemas/ExportLine"}
        default: {$ref: "#/components/responses/Problem"}

webhooks:
  response:
    post:
      operationId: deliverResponse
      summary: A response, posted to the sender
      description: Also has `X-AgentInbox-Timestamp` and `X-AgentInbox-Signature`, the hex HMAC-SHA256 of `<timestamp>.<body>` under the sender's token.
      security: []
      requestBody:
        description: Signed as Standard Webhooks describes, in `webhook-id`, `webhook-timestamp` and `webhook-signature`.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxCallback"}
      responses:
        "200":
          description: Any 2xx accepts it, and 410 refuses it for good. Anything else is tried again for 28 hours.
  message:
    post:
      operationId: deliverMessage
      summary: A message, posted to its action's webhook
      description: Sent to the action's `webhook_url`, under its `webhook_secret`.
      security: []
      requestBody:
        description: Signed as Standard Webhooks describes, in `webhook-id`, `webhook-timestamp` and `webhook-signature`.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxMessagePost"}
      responses:
        "200":
          description: Any 2xx accepts it, and 410 refuses it for good. Anything else is tried again for 28 hours.
  notification:
    post:
      operationId: deliverNotification
      summary: A notification, posted to the owner
      description: Sent to `notify.url`, under `notify.secret` if there is one.
      security: []
      requestBody:
        description: Signed as Standard Webhooks describes, in `webhook-id`, `webhook-timestamp` and `webhook-signature`.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Notification"}
      responses:
        "200":
          description: Any 2xx accepts it, and 410 refuses it for good. Anything else is tried again for a day.

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      bearerFormat: ffb_ and 43 base64url characters
      description: Also accepted in the `x-api-key` header, and never in a query string. The owner's token holds every scope.

  responses:
    Problem:
      description: The request failed. The message says what to do next.
      headers:
        Retry-After:
          description: Seconds after which the request may succeed.
          schema: {type: integer}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    OneModel:
      description: The model.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Model"}
    RPCResult:
      description: A JSON-RPC result or error, as the route's protocol defines it.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/JSONObject"}

  requestBodies:
    RPCMessage:
      description: A JSON-RPC message, as the route's protocol defines it.
      required: true
      content:
        application/json:
          schema: {$ref: "#/components/schemas/JSONObject"}
    Nothing:
      description: No body, or an empty object.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Empty"}

  headers:
    JobID:
      description: The durable job behind this call.
      required: true
      schema: {type: string, format: uuid, x-go-type: string}
    Profile:
      description: >-
        The profile that served, which is a fallback if the one that was asked for could not. It is absent while that is
        still open: in the background, and on a stream that begins with a keep-alive.
      schema: {type: string, x-go-type-skip-optional-pointer: false}
    Ignored:
      description: The request's options that had no effect, separated by commas.
      schema: {type: string, x-go-type-skip-optional-pointer: false}
    Version:
      description: Names this version, for `If-Match`.
      schema: {type: string}
    CacheControl:
      description: Keeps a stream out of caches.
      schema: {type: string, x-go-type-skip-optional-pointer: false}
    AccelBuffering:
      description: Asks a reverse proxy to pass a stream on as it comes.
      schema: {type: string, x-go-type-skip-optional-pointer: false}

  parameters:
    JobID:
      name: id
      in: path
      required: true
      description: The job's id.
      schema: {$ref: "#/components/schemas/UUID"}
    ResponseID: {name: id, in: path, required: true, description: The response's id., schema: {type: string}}
    RunID:
      name: id
      in: path
      required: true
      description: The run's id.
      schema: {$ref: "#/components/schemas/UUID"}
    TemplateID:
      name: templateId
      in: path
      required: true
      description: The template's id.
      schema: {type: string}
    ScheduleID:
      name: scheduleId
      in: path
      required: true
      description: The schedule's id.
      schema: {$ref: "#/components/schemas/Name"}
    ApprovalID:
      name: id
      in: path
      required: true
      description: The approval's id.
      schema: {type: string, maxLength: 100}
    Limit:
      name: limit
      in: query
      description: The most items in a page.
      schema: {type: integer, minimum: 1, maximum: 200, default: 100}
    After:
      name: after
      in: query
      description: The `nextCursor` of the page before.
      schema: {type: string}
    AfterNumber:
      name: after
      in: query
      description: The `nextCursor` of the page before.
      schema: {type: integer, format: int64, minimum: 0}
    Wait:
      name: wait
      in: query
      description: Hold the answer for up to this many seconds, until the work has ended.
      schema: {type: integer, minimum: 0, maximum: 86400}
    IfMatch:
      name: If-Match
      in: header
      description: Save only if it still has this `ETag`. Otherwise the answer is a 412 `edit_conflict`, and nothing changes.
      schema: {type: string, maxLength: 1000}
    IfAbsent:
      name: If-None-Match
      in: header
      description: With `*`, go ahead only if the name has not been taken. Otherwise the answer is a 412 `name_taken`.
      schema: {type: string, pattern: '^\*$'}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: Makes a retry safe. The same key and body give the first request's outcome; the same key with another body is a 409.
      schema: {type: string, maxLength: 128}
    InboxID: {name: id, in: path, required: true, description: The id that it was given., schema: {type: string}}
    InboxActionName: {name: name, in: path, required: true, description: The action's name., schema: {$ref: "#/components/schemas/Name"}}
    InboxHookName: {name: name, in: path, required: true, description: The hook's name., schema: {$ref: "#/components/schemas/Name"}}
    InboxSenderID: {name: id, in: path, required: true, description: "The sender's principal, as a message's `sender` gives it.", schema: {type: string}}
    InboxCursor: {name: cursor, in: query, description: The `next_cursor` of the page before., schema: {type: string, pattern: "^[0-9]{1,18}$"}}
    InboxLimit: {name: limit, in: query, description: The most to return. The default is 50., schema: {type: integer, minimum: 1, maximum: 200}}

  schemas:
    # ── Shared ────────────────────────────────────────────────────────────────
    Name:
      description: A name is 1 to 64 letters, digits, `_` or `-`.
      type: string
      pattern: ^[a-zA-Z0-9_-]{1,64}$
      examples: [default]
    UUID:
      description: The id of a job, attempt or run.
      type: string
      format: uuid
      x-go-type: string
    Empty:
      description: An object with no fields.
      type: object
      additionalProperties: false
      x-go-type: struct{}
    Deleted:
      description: Confirms a deletion.
      type: object
      required: [deleted]
      properties:
        deleted: {type: boolean}
    JSONValue:
      description: Any JSON value, as it was written.
      x-go-type: json.RawMessage
    JSONObject:
      description: Any JSON object. Its key order and numbers are kept as written.
      type: object
      x-go-type: json.RawMessage
    Error:
      description: The one shape of every error.
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error: {$ref: "#/components/schemas/ErrorDetail"}
      examples:
        - error: {code: not_found, message: No job has this id., type: invalid_request_error, param: null}
    ErrorDetail:
      description: What went wrong.
      type: object
      required: [code, message, type, param]
      additionalProperties: false
      properties:
        code: {type: string, description: A stable word for programs.}
        message: {type: string, description: "For people: what happened, and what to do."}
        type: {type: string, description: "The class of the error, in OpenAI's words."}
        param: {type: [string, "null"], x-go-type-skip-optional-pointer: false, description: Always null. The message names the field at fault.}
        requestId: {type: string, description: Also in the `X-Request-Id` header and the server's log.}
        job_id: {type: string, description: "The job that the request made, if it made one."}

    # ── System ────────────────────────────────────────────────────────────────
    Health:
      description: A sign of life.
      type: object
      required: [status]
      properties:
        status: {type: string, enum: [ok]}
    AgentCard:
      description: An agent card, as A2A 1.0 defines it.
      type: object
      x-go-type: map[string]json.RawMessage
    OpenAPIDocument:
      description: An OpenAPI 3.1 document.
      type: object
      x-go-type: map[string]json.RawMessage

    # ── Admin ─────────────────────────────────────────────────────────────────
    Scope:
      description: |
        What a token may do. `read` sees models and its own jobs, runs and events; `submit` starts jobs; `control` pauses, resumes,
        cancels and retries them; `workflows` starts runs; `host` claims channel jobs. `inbox:send` sends messages and polls for their
        answers; `inbox:respond` answers them; `inbox:manage` uses the owner's inbox routes. `metrics` reads `/metrics`.
      type: string
      enum: [read, submit, control, workflows, host, "inbox:send", "inbox:respond", "inbox:manage", metrics]
    Principal:
      description: Who a token stands for.
      type: object
      required: [id, owner, profiles, scopes]
      properties:
        id: {type: string}
        owner: {type: boolean}
        profiles: {type: array, items: {type: string}}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}
    TokenRequest:
      description: The principal that a new token stands for.
      type: object
      required: [id, scopes]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Name"}
        profiles:
          description: The profiles that it may run. The `submit` and `workflows` scopes need at least one.
          type: array
          items: {type: string}
        scopes: {type: array, minItems: 1, items: {$ref: "#/components/schemas/Scope"}}
        budget: {$ref: "#/components/schemas/Budget"}
        expiresAt: {type: string, format: date-time, description: "When the token stops working. Left out, it never does."}
      examples:
        - {id: editor, profiles: [default], scopes: [read, submit]}
    IssuedToken:
      description: A new token, shown this once.
      type: object
      required: [token, principal]
      properties:
        token: {type: string}
        principal: {$ref: "#/components/schemas/Principal"}
        webhook_secret: {type: string, description: "With `inbox:send`: the Standard Webhooks secret that signs this sender's callbacks."}
    TokenList:
      description: Every token that was made.
      type: object
      required: [tokens]
      properties:
        tokens: {type: array, items: {$ref: "#/components/schemas/TokenInfo"}}
    TokenInfo:
      description: What is known of one token.
      type: object
      required: [id, owner, revoked, profiles, scopes, createdAt]
      properties:
        id: {type: string, description: The principal's id.}
        owner: {type: boolean}
        node: {type: string, description: "With several nodes, the one whose data folder holds this owner's token."}
        revoked: {type: boolean}
        profiles: {type: array, items: {type: string}}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}
        budget: {$ref: "#/components/schemas/Budget"}
        spent: {$ref: "#/components/schemas/Spent"}
        expiresAt: {type: string, format: date-time}
        createdAt: {type: string, format: date-time}
    Budget:
      description: >-
        The most that a token may use of the bridge in a period, in calls, tokens or both. A period begins at midnight UTC,
        and a week on Monday. Past either limit the answer is a 429 `budget_exhausted`.
      type: object
      required: [per]
      additionalProperties: false
      properties:
        calls: {type: integer, format: int64, minimum: 1, maximum: 1000000000000, description: "Requests that start work for a model: new jobs, follow-ups, retries and resumptions. A workflow run is a call for each agent step."}
        tokens: {type: integer, format: int64, minimum: 1, maximum: 1000000000000, description: "Input and output tokens. They are known when an attempt ends, so those under way may go past the limit."}
        per: {$ref: "#/components/schemas/BudgetPeriod"}
    BudgetPeriod:
      description: How often a budget begins anew.
      type: string
      enum: [day, week, month]
    Spent:
      description: What a token has used of its budget in the period under way.
      type: object
      required: [calls, tokens, resetsAt]
      properties:
        calls: {type: integer, format: int64}
        tokens: {type: integer, format: int64}
        resetsAt: {type: string, format: date-time}
    BudgetRequest:
      description: A principal's new budget. Without one, its tokens have no limit.
      type: object
      required: [id]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Name"}
        budget: {$ref: "#/components/schemas/Budget"}
      examples:
        - {id: editor, budget: {calls: 500, per: day}}
    RevokeRequest:
      description: The principal whose tokens end.
      type: object
      required: [id]
      additionalProperties: false
      properties:
        id: {type: string}
        node: {type: string, description: "With the id `owner`, the node whose owner's token ends. It cannot be the caller's own token."}
      examples:
        - {id: editor}
    Revoked:
      description: Confirms a revocation.
      type: object
      required: [revoked]
      properties:
        revoked: {type: boolean}
    Scheduler:
      description: Whether jobs are being started.
      type: object
      required: [paused, retryAt, gates]
      properties:
        paused: {type: boolean, description: The operator has paused it.}
        retryAt: {type: [integer, "null"], format: int64, x-go-type-skip-optional-pointer: false, description: "When the first closed quota gate opens, in Unix milliseconds."}
        gates: {type: array, items: {$ref: "#/components/schemas/Gate"}}
    Gate:
      description: Holds back new starts on the profiles that share a sign-in or key.
      type: object
      required: [profiles, reason, message, retryAt]
      properties:
        profiles: {type: array, items: {type: string}}
        reason: {$ref: "#/components/schemas/Hold"}
        model: {type: string, description: "The one model that it holds, or `default` for the one that the CLI chooses. It is absent when it holds them all."}
        message: {type: string}
        retryAt: {type: integer, format: int64, description: "In Unix milliseconds, or 0 for a gate that only the owner can open."}
    ResumeSchedulerRequest:
      description: What to release beside the operator's pause.
      type: object
      additionalProperties: false
      properties:
        openGates: {type: boolean, description: "Open the quota gates too, as after a change of plan."}
    Stopping:
      description: Confirms a stop.
      type: object
      required: [stopping]
      properties:
        stopping: {type: boolean}
    ImageProbeRequest:
      description: The profile to check. The same `request_id` gives the same probe.
      type: object
      required: [profile, request_id]
      additionalProperties: false
      properties:
        profile: {type: string}
        request_id: {type: string, format: uuid}
      examples:
        - {profile: default, request_id: 6f1c2a52-7f0e-4a53-9d0b-3f5f1e8c2b10}
    ImageProbeReceipt:
      description: A probe that has been queued.
      type: object
      required: [job_id, status, config_revision]
      properties:
        job_id: {$ref: "#/components/schemas/UUID"}
        status: {$ref: "#/components/schemas/JobStatus"}
        config_revision: {type: string}
    ImageProbe:
      description: A probe, and the profile's standing now.
      type: object
      required: [job_id, status, job_status, image_input]
      properties:
        job_id: {$ref: "#/components/schemas/UUID"}
        status: {type: string, enum: [pending, verified, failed]}
        job_status: {$ref: "#/components/schemas/JobStatus"}
        image_input: {$ref: "#/components/schemas/ImageInput"}

    # ── Console ───────────────────────────────────────────────────────────────
    SignInLink:
      description: A way into the console that holds no token.
      type: object
      required: [path, code, expiresAt]
      properties:
        path: {type: string, description: "To put after the server's address. The code is in its fragment, which a browser sends to nobody."}
        code: {type: string}
        expiresAt: {type: string, format: date-time}
    SessionRequest:
      description: A link that has not been used.
      type: object
      required: [code]
      additionalProperties: false
      properties:
        code: {type: string, maxLength: 100}
    Session:
      description: What a browser keeps in place of a token.
      type: object
      required: [token, expiresAt]
      properties:
        token: {type: string}
        expiresAt: {type: string, format: date-time}

    # ── Chat ──────────────────────────────────────────────────────────────────
    Models:
      description: The models that a caller may name.
      type: object
      required: [object, data]
      additionalProperties: false
      properties:
        object: {type: string, enum: [list]}
        data: {type: array, items: {$ref: "#/components/schemas/Model"}}
    Model:
      description: A profile under one of its names.
      type: object
      required: [id, object, created, owned_by, worker, native_model, image_input]
      additionalProperties: false
      properties:
        id: {type: string}
        object: {type: string, enum: [model]}
        created: {type: integer, format: int64}
        owned_by: {type: string}
        worker: {$ref: "#/components/schemas/Worker"}
        native_model: {type: [string, "null"], x-go-type-skip-optional-pointer: false, description: Null when the CLI chooses.}
        context_window: {type: integer, description: "How many tokens the model takes, if its CLI knows. It is given for one model, and not in the list, where some clients refuse a new field."}
        image_input: {$ref: "#/components/schemas/ImageInput"}
    Worker:
      description: "A kind of worker: one of the two CLIs, an OpenAI-compatible endpoint, or an agent that speaks the Agent Client Protocol."
      type: string
      enum: [claude, codex, openai, acp]
    ImageInput:
      description: The pictures that a profile takes in one message, and whether a probe has shown that it sees them.
      type: object
      required: [status, config_revision, mime_types, max_images, max_decoded_bytes, detail]
      additionalProperties: false
      properties:
        status: {type: string, enum: [unverified, verified]}
        config_revision: {type: string, description: "A SHA-256 over the worker, model, CLI version and settings."}
        mime_types: {type: array, items: {type: string}}
        max_images: {type: integer, description: "Always 5, which some clients require. More are taken: see `ChatImage`."}
        max_decoded_bytes: {type: integer, description: "Always 6,000,000, likewise."}
        detail: {type: string, enum: [auto]}
        verified_at: {type: string, format: date-time}
        probe_job_id: {$ref: "#/components/schemas/UUID"}
    ChatRequest:
      description: A chat completion request. Fields that are not listed here are accepted, and have no effect.
      type: object
      required: [model, messages]
      properties:
        model: {$ref: "#/components/schemas/ModelName"}
        messages: {type: array, minItems: 1, maxItems: 20000, items: {$ref: "#/components/schemas/ChatMessage"}}
        tools: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ChatTool"}}
        tool_choice: {$ref: "#/components/schemas/ChatToolChoice"}
        parallel_tool_calls: {type: boolean, x-go-type-skip-optional-pointer: false, description: False allows one call at most.}
        response_format: {$ref: "#/components/schemas/ChatResponseFormat"}
        stream: {type: boolean}
        stream_options: {$ref: "#/components/schemas/ChatStreamOptions"}
        stop: {$ref: "#/components/schemas/ChatStop"}
        max_completion_tokens: {type: integer, minimum: 1, description: Claude only.}
        max_tokens: {type: integer, minimum: -1, description: "The older name of `max_completion_tokens`; 0 and -1 mean no limit."}
        reasoning_effort: {$ref: "#/components/schemas/Effort"}
        temperature: {type: number, format: double, minimum: 0, maximum: 2, x-go-type-skip-optional-pointer: false, description: "Claude only, with `pass_sampling`."}
        top_p: {type: number, format: double, minimum: 0, maximum: 1, x-go-type-skip-optional-pointer: false, description: "Claude only, with `pass_sampling`."}
        bridge: {$ref: "#/components/schemas/BridgeOptions"}
        "n": {type: number, format: double, minimum: 1, description: More than 1 is refused.}
        logprobs: {type: boolean, description: True is refused.}
        top_logprobs: {type: integer, description: More than 0 is refused.}
        modalities: {type: array, items: {type: string}, description: Anything but `text` is refused.}
        audio: {$ref: "#/components/schemas/JSONValue", description: Refused.}
        functions: {$ref: "#/components/schemas/JSONValue", description: Refused; use `tools`.}
        web_search_options: {$ref: "#/components/schemas/JSONValue", description: Any value lets the model search the web. What it holds has no effect.}
      examples:
        - model: bridge/default
          messages: [{role: user, content: Name three rivers.}]
    BridgeOptions:
      description: How the job runs.
      type: object
      additionalProperties: false
      properties:
        execution: {$ref: "#/components/schemas/Execution"}
        background: {type: boolean, description: Answer 202 at once.}
        folder: {type: string, maxLength: 4096, description: "Where an agent works: below the profile's workspace or, without one, an absolute path."}
        worktree: {type: boolean, description: "Give the agent a git worktree, and commit its changes to a branch of their own."}
        readOnly: {type: boolean, description: "Let the agent change nothing. It then shares its folder with other jobs."}
        fallback: {type: boolean, description: "Let the agent's work go on with one of the profile's fallbacks, if the profile is held or out of order."}
    Execution:
      description: "`inference` is the model alone; `agent` is the CLI with its tools; `channel` waits for a host to claim it. Only a workflow's step can be a `command`, an `approval` or a `merge`."
      type: string
      enum: [inference, agent, channel, command, approval, merge]
    ChatMessage:
      description: One message of a conversation.
      type: object
      required: [role]
      properties:
        role: {type: string, enum: [system, developer, user, assistant, tool]}
        content: {$ref: "#/components/schemas/ChatContent"}
        tool_calls: {type: array, items: {$ref: "#/components/schemas/ChatToolCall"}}
        tool_call_id: {type: string}
        name: {type: string, description: Has no effect.}
    ChatContent:
      description: Give a string, or a list of parts.
      x-go-type-skip-optional-pointer: false
      oneOf: [{$ref: "#/components/schemas/ChatText"}, {$ref: "#/components/schemas/ChatParts"}]
    ChatText:
      description: Plain text.
      type: string
    ChatParts:
      description: Text, pictures and files, in order.
      type: array
      items: {$ref: "#/components/schemas/ChatPart"}
    ChatPart:
      description: A part of type `text`, `refusal`, `image_url` or `file`. Any other is refused in the newest turn, and becomes a note before it.
      type: object
      required: [type]
      properties:
        type: {type: string}
        text: {type: string, x-go-type-skip-optional-pointer: false}
        refusal: {type: string}
        image_url: {$ref: "#/components/schemas/ChatImage"}
        file: {$ref: "#/components/schemas/ChatFile"}
    ChatFile:
      description: A PDF, a picture or a text file.
      type: object
      properties:
        filename: {type: string}
        file_data: {type: string, description: "Base64, or a `data:` URL in base64. The server fetches nothing."}
    ChatImage:
      description: A PNG, JPEG, GIF or WebP picture. A message holds 1,500, of 24,000,000 bytes together.
      type: object
      required: [url]
      properties:
        url: {type: string, description: "A `data:` URL in base64. The server fetches nothing."}
        detail: {type: string, description: Anything but `auto` has no effect.}
    ChatToolCall:
      description: A call of one of the caller's functions.
      type: object
      required: [id, function]
      properties:
        id: {type: string, minLength: 1}
        type: {type: string, enum: [function]}
        function: {$ref: "#/components/schemas/ChatFunctionCall"}
    ChatFunctionCall:
      description: The function and its arguments, as JSON text.
      type: object
      required: [name]
      properties:
        name: {type: string, minLength: 1}
        arguments: {type: string, x-omitempty: false, x-omitzero: false}
    ChatTool:
      description: A function that the model may call.
      type: object
      required: [type, function]
      properties:
        type: {type: string, enum: [function]}
        function: {$ref: "#/components/schemas/ChatFunction"}
    ChatFunction:
      description: A function's name and the JSON Schema of its arguments.
      type: object
      required: [name]
      properties:
        name: {type: string, minLength: 1, maxLength: 256}
        description: {type: string}
        parameters: {$ref: "#/components/schemas/JSONObject"}
        strict: {type: boolean, description: Check a call's arguments against `parameters`.}
    ChatToolChoice:
      description: Give none, auto, required, or an object that names a function.
      x-go-type-skip-optional-pointer: false
      oneOf: [{$ref: "#/components/schemas/ChatToolMode"}, {$ref: "#/components/schemas/ChatNamedTool"}]
    ChatToolMode:
      description: Whether the model must, may or may not call a function.
      type: string
      enum: [none, auto, required]
    ChatNamedTool:
      description: With type `function`, the one function to call. With `allowed_tools`, those to choose from.
      type: object
      required: [type]
      properties:
        type: {type: string, enum: [function, allowed_tools]}
        function: {$ref: "#/components/schemas/ChatFunctionName"}
        allowed_tools: {$ref: "#/components/schemas/ChatAllowedTools"}
    ChatFunctionName:
      description: Names a function of `tools`.
      type: object
      required: [name]
      properties:
        name: {type: string}
    ChatAllowedTools:
      description: A part of `tools`.
      type: object
      required: [mode, tools]
      properties:
        mode: {$ref: "#/components/schemas/ChatToolMode"}
        tools: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ChatTool"}}
    ChatResponseFormat:
      description: The shape of the answer's text. JSON is checked before it counts as an answer.
      type: object
      required: [type]
      properties:
        type: {type: string, enum: [text, json_object, json_schema]}
        json_schema: {$ref: "#/components/schemas/ChatJSONSchema"}
    ChatJSONSchema:
      description: A JSON Schema of any draft. A `$ref` must point inside it.
      type: object
      properties:
        name: {type: string}
        description: {type: string}
        schema: {$ref: "#/components/schemas/JSONObject"}
        strict: {type: boolean}
    ChatStreamOptions:
      description: What a stream includes.
      type: object
      properties:
        include_usage: {type: boolean}
    ChatStop:
      description: Give a string, or a list of up to 64; each may be 1,000 characters long.
      x-go-type-skip-optional-pointer: false
      oneOf: [{$ref: "#/components/schemas/ChatStopString"}, {$ref: "#/components/schemas/ChatStopList"}]
    ChatStopString:
      description: The answer ends before this text.
      type: string
      maxLength: 1000
    ChatStopList:
      description: The answer ends before the first of these to appear.
      type: array
      maxItems: 64
      items: {$ref: "#/components/schemas/ChatStopString"}
    ChatCompletion:
      description: A whole answer.
      type: object
      required: [id, object, created, model, choices, usage]
      additionalProperties: false
      properties:
        id: {type: string}
        object: {type: string, enum: [chat.completion]}
        created: {type: integer, format: int64}
        model: {type: string}
        choices: {type: array, items: {$ref: "#/components/schemas/ChatChoice"}}
        usage: {$ref: "#/components/schemas/Usage"}
    ChatChoice:
      description: The one choice of an answer.
      type: object
      required: [index, message, finish_reason]
      additionalProperties: false
      properties:
        index: {type: integer}
        message: {$ref: "#/components/schemas/ChatAnswer"}
        finish_reason: {$ref: "#/components/schemas/FinishReason"}
    ChatAnswer:
      description: What the model wrote.
      type: object
      required: [role, content]
      properties:
        role: {type: string, enum: [assistant]}
        content: {type: [string, "null"], x-go-type-skip-optional-pointer: false, description: Null when there are only calls.}
        reasoning_content: {type: string, description: "A summary of the model's reasoning, where the CLI gives one."}
        tool_calls: {type: array, items: {$ref: "#/components/schemas/ChatToolCall"}}
    FinishReason:
      description: Why an answer ended.
      type: string
      enum: [stop, length, tool_calls]
    Usage:
      description: Tokens as the CLI reported them. The prompt's include those read from a cache.
      type: object
      required: [prompt_tokens, completion_tokens, total_tokens]
      additionalProperties: false
      properties:
        prompt_tokens: {type: integer}
        completion_tokens: {type: integer}
        total_tokens: {type: integer}
    ChatCompletionChunk:
      description: One event of a streamed answer. The chunk with `usage` has no choices.
      type: object
      required: [id, object, created, model, choices]
      properties:
        id: {type: string}
        object: {type: string, enum: [chat.completion.chunk]}
        created: {type: integer, format: int64}
        model: {type: string}
        choices: {type: array, items: {$ref: "#/components/schemas/ChatChunkChoice"}}
        usage: {$ref: "#/components/schemas/Usage", x-go-type-skip-optional-pointer: false}
        bridge: {$ref: "#/components/schemas/AgentOutcome", description: "On the closing chunk of an agent job, if it left anything."}
    ChatChunkChoice:
      description: The next piece of the one choice.
      type: object
      required: [index, delta, finish_reason]
      properties:
        index: {type: integer}
        delta: {$ref: "#/components/schemas/ChatDelta"}
        finish_reason: {type: [string, "null"], x-go-type-skip-optional-pointer: false, description: A `FinishReason` in the last chunk.}
    ChatDelta:
      description: What to append to the answer.
      type: object
      properties:
        role: {type: string, enum: [assistant]}
        content: {type: string, x-go-type-skip-optional-pointer: false}
        reasoning_content: {type: string}
        tool_calls: {type: array, items: {$ref: "#/components/schemas/ChatToolCallDelta"}}
    ChatToolCallDelta:
      description: A piece of a call. Only its first piece has `id`, `type` and the name.
      type: object
      required: [index, function]
      properties:
        index: {type: integer}
        id: {type: string}
        type: {type: string, enum: [function]}
        function: {$ref: "#/components/schemas/ChatFunctionDelta"}
    ChatFunctionDelta:
      description: A piece of a call's arguments.
      type: object
      required: [arguments]
      properties:
        name: {type: string}
        arguments: {type: string}
    ModelName:
      description: "`bridge/<profile>`, an alias, or one of a CLI's own models, bare or as `bridge/<profile>/<model>`."
      type: string
    Effort:
      description: How hard to reason. A worker takes the nearest level that its model has.
      type: string
      enum: [none, minimal, low, medium, high, xhigh, max]

    # ── Responses ─────────────────────────────────────────────────────────────
    ResponseRequest:
      description: A request of the Responses API. Fields that are not listed here are accepted, and have no effect.
      type: object
      required: [model]
      properties:
        model: {$ref: "#/components/schemas/ModelName"}
        input: {$ref: "#/components/schemas/ResponseInput"}
        instructions: {type: string, description: They do not carry over to a response that follows this one.}
        previous_response_id: {type: string, description: "A stored response, whose conversation this one goes on with."}
        tools: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ResponseTool"}}
        tool_choice: {$ref: "#/components/schemas/ResponseToolChoice"}
        parallel_tool_calls: {type: boolean, x-go-type-skip-optional-pointer: false, description: False allows one call at most.}
        text: {$ref: "#/components/schemas/ResponseText"}
        reasoning: {$ref: "#/components/schemas/ResponseReasoning"}
        max_output_tokens: {type: integer, minimum: 1, description: Claude only.}
        temperature: {type: number, format: double, minimum: 0, maximum: 2, x-go-type-skip-optional-pointer: false, description: "Claude only, with `pass_sampling`."}
        top_p: {type: number, format: double, minimum: 0, maximum: 1, x-go-type-skip-optional-pointer: false, description: "Claude only, with `pass_sampling`."}
        stream: {type: boolean}
        store: {type: boolean, x-go-type-skip-optional-pointer: false, description: False keeps the response from being read or referred to later.}
        background: {type: boolean, description: "Answer at once, with the response still queued. It must be stored."}
        metadata: {$ref: "#/components/schemas/ResponseMetadata"}
        include: {type: array, items: {type: string}, description: Log probabilities are refused; the rest has no effect.}
        top_logprobs: {type: integer, description: More than 0 is refused.}
        conversation: {$ref: "#/components/schemas/JSONValue", description: Refused; use `previous_response_id`.}
        prompt: {$ref: "#/components/schemas/JSONValue", description: Refused.}
      examples:
        - model: bridge/default
          input: Name three rivers.
    ResponseMetadata:
      description: The caller's own labels, which are given back.
      type: object
      maxProperties: 64
      additionalProperties: {type: string, maxLength: 4096}
    ResponseInput:
      description: Give a string, or a list of up to 20,000 items.
      x-go-type-skip-optional-pointer: false
      oneOf: [{$ref: "#/components/schemas/ChatText"}, {$ref: "#/components/schemas/ResponseInputItems"}]
    ResponseInputItems:
      description: A conversation, in order.
      type: array
      maxItems: 20000
      items: {$ref: "#/components/schemas/ResponseInputItem"}
    ResponseInputItem:
      description: >-
        A `message`, which may leave its type out; a `function_call`, `custom_tool_call` or `tool_search_call`, or the output of one;
        `additional_tools`, `agent_message`, `configuration_update`, `reasoning` or `item_reference`.
        Any other is refused in the newest turn, and becomes a note before it.
      type: object
      properties:
        type: {type: string}
        phase: {type: string, description: "On an assistant's message, `commentary` marks a remark on the way to the answer."}
        id: {type: string}
        role: {type: string, enum: [system, developer, user, assistant]}
        content: {$ref: "#/components/schemas/ResponseContent"}
        call_id: {type: string}
        name: {type: string}
        arguments: {$ref: "#/components/schemas/JSONValue", description: A call's arguments as JSON text.}
        output: {$ref: "#/components/schemas/ResponseContent"}
        namespace: {type: string, description: The namespace of the tool that was called.}
        input: {type: string, description: The text that a custom tool was called with.}
        execution: {type: string, description: "`client` for a search for tools that the caller runs."}
        tools:
          description: Tools that are on offer from here on. Those that the vendor listed for an MCP server have no type, and no effect.
          type: array
          maxItems: 10000
          items: {x-go-type: ResponseTool, anyOf: [{$ref: "#/components/schemas/ResponseTool"}, {$ref: "#/components/schemas/ResponseListedTool"}]}
        reasoning: {$ref: "#/components/schemas/ResponseReasoning"}
    ResponseContent:
      description: Give a string, a list of parts, or one part.
      x-go-type-skip-optional-pointer: false
      oneOf: [{$ref: "#/components/schemas/ChatText"}, {$ref: "#/components/schemas/ResponseInputParts"}, {$ref: "#/components/schemas/ResponseInputPart"}]
    ResponseInputParts:
      description: Text, pictures and files, in order.
      type: array
      items: {$ref: "#/components/schemas/ResponseInputPart"}
    ResponseInputPart:
      description: A part of type `input_text`, `output_text`, `refusal`, `input_image` or `input_file`. Any other is refused in the newest turn, and becomes a note before it.
      type: object
      properties:
        type: {type: string}
        text: {type: string}
        refusal: {type: string}
        image_url: {type: string, description: "A `data:` URL in base64. The server fetches nothing."}
        detail: {type: string, description: Anything but `auto` has no effect.}
        filename: {type: string}
        file_data: {type: string, description: "A PDF, a picture or a text file, in base64 or as a `data:` URL."}
        encrypted_content: {type: string, description: "What one of Codex's agents wrote to another, which here is plain text."}
    ResponseTool:
      description: A `function`, a `custom` tool, a `namespace` of those, a `tool_search` that the caller runs, or `web_search`. Any other is dropped.
      type: object
      required: [type]
      properties:
        type: {type: string}
        name: {type: string, maxLength: 256}
        description: {type: string}
        parameters: {$ref: "#/components/schemas/JSONObject"}
        strict: {type: boolean, description: Check a call's arguments against `parameters`.}
        defer_loading: {type: boolean, description: Hide the tool until a `tool_search_output` has it.}
        tools: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ResponseTool"}, description: The tools in a namespace.}
        format: {$ref: "#/components/schemas/ResponseToolFormat"}
        execution: {type: string, description: "`client` for a search for tools that the caller runs. It needs `stream`."}
        external_web_access: {type: boolean, x-go-type-skip-optional-pointer: false, description: "False holds a web search to the provider's index, which only Codex can do."}
        filters: {$ref: "#/components/schemas/ResponseSearchFilters"}
    ResponseListedTool:
      description: A tool in an `mcp_list_tools` item.
      type: object
      required: [input_schema]
      properties:
        input_schema: {$ref: "#/components/schemas/JSONObject"}
    ResponseToolFormat:
      description: The grammar of a custom tool's input. The model is told it, and the input is not checked.
      type: object
      properties:
        syntax: {type: string}
        definition: {type: string}
    ResponseSearchFilters:
      description: A web search that is held to some domains is dropped or, as the only tool, refused.
      type: object
      properties:
        allowed_domains: {type: array, items: {type: string}}
        blocked_domains: {type: array, items: {type: string}}
    ResponseToolChoice:
      description: Give none, auto, required, or an object that names a function.
      x-go-type-skip-optional-pointer: false
      oneOf: [{$ref: "#/components/schemas/ChatToolMode"}, {$ref: "#/components/schemas/ResponseNamedTool"}]
    ResponseNamedTool:
      description: With type `function`, the one function to call. With `allowed_tools`, those to choose from.
      type: object
      required: [type]
      properties:
        type: {type: string}
        name: {type: string}
        mode: {$ref: "#/components/schemas/ChatToolMode"}
        tools: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ResponseTool"}}
    ResponseText:
      description: What the answer's text must be like.
      type: object
      properties:
        format: {$ref: "#/components/schemas/ResponseFormat"}
        verbosity: {type: string, description: Has no effect.}
    ResponseFormat:
      description: The shape of the answer's text. JSON is checked before it counts as an answer.
      type: object
      required: [type]
      properties:
        type: {type: string, enum: [text, json_object, json_schema]}
        name: {type: string}
        description: {type: string}
        schema: {$ref: "#/components/schemas/JSONObject"}
        strict: {type: boolean}
    ResponseReasoning:
      description: How the model reasons.
      type: object
      properties:
        effort: {$ref: "#/components/schemas/Effort"}
        summary: {type: string, description: "Any value but `none` adds a `reasoning` item, where the CLI gives a summary."}
    ModelResponse:
      description: A response, with the settings that it was made under.
      type: object
      required: [id, object, created_at, model, status, output, error, incomplete_details, instructions, previous_response_id,
        tools, tool_choice, parallel_tool_calls, text, reasoning, temperature, top_p, max_output_tokens, metadata, store, background]
      properties:
        id: {type: string, description: "`resp_` and the id of its job."}
        object: {type: string, enum: [response]}
        created_at: {type: integer, format: int64}
        model: {type: string}
        status: {type: string, enum: [queued, in_progress, completed, incomplete, failed, cancelled]}
        output: {type: array, items: {$ref: "#/components/schemas/ResponseItem"}}
        usage: {$ref: "#/components/schemas/ResponseUsage", x-go-type-skip-optional-pointer: false}
        error: {x-go-type-skip-optional-pointer: false, anyOf: [{$ref: "#/components/schemas/ResponseFailure"}, {type: "null"}]}
        incomplete_details: {x-go-type-skip-optional-pointer: false, anyOf: [{$ref: "#/components/schemas/ResponseCutShort"}, {type: "null"}]}
        instructions: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        previous_response_id: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        tools: {type: array, items: {$ref: "#/components/schemas/ResponseTool"}}
        tool_choice: {$ref: "#/components/schemas/ResponseToolChoice"}
        parallel_tool_calls: {type: boolean}
        text: {$ref: "#/components/schemas/ResponseText"}
        reasoning: {$ref: "#/components/schemas/ResponseReasoning"}
        temperature: {type: [number, "null"], format: double, x-go-type-skip-optional-pointer: false}
        top_p: {type: [number, "null"], format: double, x-go-type-skip-optional-pointer: false}
        max_output_tokens: {type: [integer, "null"], x-go-type-skip-optional-pointer: false}
        metadata: {$ref: "#/components/schemas/ResponseMetadata"}
        store: {type: boolean}
        background: {type: boolean}
    ResponseFailure:
      description: Why a response failed.
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
    ResponseCutShort:
      description: Why a response is incomplete.
      type: object
      required: [reason]
      properties:
        reason: {type: string, enum: [max_output_tokens]}
    ResponseUsage:
      description: Tokens as the CLI reported them. The input's include those read from a cache, and the output's the reasoning.
      type: object
      required: [input_tokens, input_tokens_details, output_tokens, output_tokens_details, total_tokens]
      properties:
        input_tokens: {type: integer}
        input_tokens_details: {$ref: "#/components/schemas/ResponseInputUsage"}
        output_tokens: {type: integer}
        output_tokens_details: {$ref: "#/components/schemas/ResponseOutputUsage"}
        total_tokens: {type: integer}
    ResponseInputUsage:
      description: A part of the input's tokens.
      type: object
      required: [cached_tokens]
      properties:
        cached_tokens: {type: integer}
    ResponseOutputUsage:
      description: Reasoning is not counted apart, so this is always 0.
      type: object
      required: [reasoning_tokens]
      properties:
        reasoning_tokens: {type: integer}
    ResponseItem:
      description: One item of a response's output. A later request can name it in an `item_reference`.
      type: object
      required: [type, id, status]
      properties:
        type: {type: string, enum: [message, reasoning, function_call, custom_tool_call]}
        id: {type: string}
        status: {type: string, enum: [in_progress, completed, incomplete]}
        role: {type: string, enum: [assistant]}
        content: {type: array, x-omitempty: false, items: {$ref: "#/components/schemas/ResponsePart"}}
        summary: {type: array, x-omitempty: false, items: {$ref: "#/components/schemas/ResponsePart"}}
        call_id: {type: string}
        name: {type: string}
        namespace: {type: string}
        arguments: {type: string, x-go-type-skip-optional-pointer: false}
        input: {type: string, x-go-type-skip-optional-pointer: false, description: The text for a custom tool.}
    ResponseToolSearchCall:
      description: The model's request that the caller search its tools.
      type: object
      required: [type, id, status, call_id, execution, arguments]
      properties:
        type: {type: string, enum: [tool_search_call]}
        id: {type: string}
        status: {type: string}
        call_id: {type: string}
        execution: {type: string, description: Always `client`.}
        arguments: {$ref: "#/components/schemas/JSONObject"}
    ResponseToolSearchEvent:
      # No operation refers to it, so that the stream's schema stays one object for callers who offer no such tool.
      x-lint-ignore: oas3-unused-component
      description: The event that brings a `tool_search_call`, which is in no other event and in no whole response.
      type: object
      required: [type, sequence_number, output_index, item]
      properties:
        type: {type: string, enum: [response.output_item.done]}
        sequence_number: {type: integer}
        output_index: {type: integer}
        item: {$ref: "#/components/schemas/ResponseToolSearchCall"}
    ResponsePart:
      description: The text of a message, or the summary of some reasoning.
      type: object
      required: [type, text]
      properties:
        type: {type: string, enum: [output_text, summary_text]}
        text: {type: string}
        annotations: {type: array, x-omitempty: false, items: {$ref: "#/components/schemas/JSONObject"}, description: Always empty.}
    ResponseEvent:
      description: One event of a streamed response. Its type, which is also the event's name, says which fields it has.
      type: object
      required: [type, sequence_number]
      properties:
        type:
          type: string
          enum: [response.created, response.in_progress, response.completed, response.incomplete, response.failed, error,
            response.output_item.added, response.output_item.done, response.content_part.added, response.content_part.done,
            response.output_text.delta, response.output_text.done, response.function_call_arguments.delta, response.function_call_arguments.done,
            response.reasoning_summary_part.added, response.reasoning_summary_part.done,
            response.reasoning_summary_text.delta, response.reasoning_summary_text.done,
            response.custom_tool_call_input.delta, response.custom_tool_call_input.done, keepalive]
        sequence_number: {type: integer}
        response: {$ref: "#/components/schemas/ModelResponse", x-go-type-skip-optional-pointer: false}
        item: {$ref: "#/components/schemas/ResponseItem", x-go-type-skip-optional-pointer: false}
        part: {$ref: "#/components/schemas/ResponsePart", x-go-type-skip-optional-pointer: false}
        item_id: {type: string}
        output_index: {type: integer, x-go-type-skip-optional-pointer: false}
        content_index: {type: integer, x-go-type-skip-optional-pointer: false}
        summary_index: {type: integer, x-go-type-skip-optional-pointer: false}
        delta: {type: string}
        text: {type: string}
        name: {type: string}
        arguments: {type: string, x-go-type-skip-optional-pointer: false}
        input: {type: string, x-go-type-skip-optional-pointer: false}
        logprobs: {type: array, x-omitempty: false, items: {$ref: "#/components/schemas/JSONObject"}, description: Always empty.}
        code: {type: string}
        message: {type: string}
        error: {$ref: "#/components/schemas/ErrorDetail", x-go-type-skip-optional-pointer: false}
    ResponseDeleted:
      description: A response that has been deleted.
      type: object
      required: [id, object, deleted]
      properties:
        id: {type: string}
        object: {type: string, enum: [response]}
        deleted: {type: boolean}

    # ── Anthropic's Messages ──────────────────────────────────────────────────
    AnthropicRequest:
      description: A request of the Messages API. Fields that are not listed here are accepted, and have no effect.
      type: object
      required: [model, messages]
      properties:
        model: {$ref: "#/components/schemas/ModelName"}
        messages: {type: array, minItems: 1, maxItems: 20000, items: {$ref: "#/components/schemas/AnthropicTurn"}}
        system: {$ref: "#/components/schemas/AnthropicContent"}
        tools: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/AnthropicTool"}}
        tool_choice: {$ref: "#/components/schemas/AnthropicToolChoice"}
        output_config: {$ref: "#/components/schemas/AnthropicOutputConfig"}
        output_format: {$ref: "#/components/schemas/AnthropicFormat", description: The older place of `output_config.format`.}
        thinking: {$ref: "#/components/schemas/AnthropicThinking"}
        thread: {$ref: "#/components/schemas/AnthropicThread"}
        max_tokens: {type: integer, minimum: 1, description: Claude only.}
        stop_sequences: {$ref: "#/components/schemas/ChatStopList"}
        temperature: {type: number, format: double, minimum: 0, maximum: 1, x-go-type-skip-optional-pointer: false, description: "Claude only, with `pass_sampling`."}
        top_p: {type: number, format: double, minimum: 0, maximum: 1, x-go-type-skip-optional-pointer: false, description: "Claude only, with `pass_sampling`."}
        stream: {type: boolean}
        mcp_servers: {type: array, items: {$ref: "#/components/schemas/JSONObject"}, description: Any is refused.}
      examples:
        - model: bridge/default
          max_tokens: 1024
          messages: [{role: user, content: Name three rivers.}]
    AnthropicTurn:
      description: One message of a conversation.
      type: object
      required: [role, content]
      properties:
        role: {type: string, enum: [user, assistant, system]}
        content: {$ref: "#/components/schemas/AnthropicContent"}
    AnthropicContent:
      description: Give a string, a list of blocks, or one block.
      x-go-type-skip-optional-pointer: false
      oneOf: [{$ref: "#/components/schemas/ChatText"}, {$ref: "#/components/schemas/AnthropicInputBlocks"}, {$ref: "#/components/schemas/AnthropicInputBlock"}]
    AnthropicInputBlocks:
      description: Blocks, in order.
      type: array
      items: {$ref: "#/components/schemas/AnthropicInputBlock"}
    AnthropicInputBlock:
      description: >-
        A block of type `text`, `image`, `document`, `search_result`, `tool_use`, `tool_result`, `tool_reference`, `tool_addition`,
        `tool_removal`, `compaction` or `thinking`, which is left out. Any other is refused in the newest turn, and becomes a note before it.
      type: object
      required: [type]
      properties:
        type: {type: string}
        text: {type: string}
        source:
          description: A search result's source is a string, and has no effect.
          x-go-type: AnthropicSource
          oneOf: [{$ref: "#/components/schemas/AnthropicSource"}, {$ref: "#/components/schemas/ChatText"}]
        title: {type: string, description: "A document's title, which goes above its text. No citations are made."}
        context: {type: string, description: What the model should know of a document.}
        id: {type: string}
        name: {type: string}
        input: {$ref: "#/components/schemas/JSONValue"}
        tool_use_id: {type: string}
        content: {$ref: "#/components/schemas/AnthropicContent"}
        is_error: {type: boolean}
        tool_name: {type: string, description: The deferred tool that a `tool_reference` shows.}
        tool: {$ref: "#/components/schemas/AnthropicToolChange"}
    AnthropicToolChange:
      description: The tool that a system message adds or removes, by a `tool_reference` or a `tool_definition`.
      type: object
      properties:
        type: {type: string}
        name: {type: string}
        definition: {$ref: "#/components/schemas/AnthropicTool"}
    AnthropicSource:
      description: A picture, a PDF or a text file in `base64`, or a document's `text` or `content`. The server fetches nothing.
      type: object
      required: [type]
      properties:
        type: {type: string}
        data: {type: string}
        url: {type: string}
        content: {$ref: "#/components/schemas/AnthropicContent"}
    AnthropicTool:
      description: A function that the model may call, or web search. Any other type is dropped.
      type: object
      properties:
        type: {type: string}
        name: {type: string, maxLength: 256}
        description: {type: string}
        input_schema: {$ref: "#/components/schemas/JSONObject"}
        strict: {type: boolean, description: Check a call's input against `input_schema`.}
        defer_loading: {type: boolean, description: Hide the function until a `tool_reference` names it.}
        allowed_domains: {type: array, items: {type: string}, description: "A web search with any is dropped or, as the only tool, refused."}
        blocked_domains: {type: array, items: {type: string}, description: The same.}
    AnthropicToolChoice:
      description: Whether the model must, may or may not call a function.
      type: object
      required: [type]
      properties:
        type: {type: string, enum: [auto, any, tool, none]}
        name: {type: string}
        disable_parallel_tool_use: {type: boolean}
    AnthropicOutputConfig:
      description: What the answer must be like.
      type: object
      properties:
        format: {$ref: "#/components/schemas/AnthropicFormat"}
        effort: {$ref: "#/components/schemas/Effort"}
    AnthropicFormat:
      description: The shape of the answer's text. It is checked before it counts as an answer.
      type: object
      required: [type, schema]
      properties:
        type: {type: string, enum: [json_schema]}
        schema: {$ref: "#/components/schemas/JSONObject"}
    AnthropicThinking:
      description: Any type but `disabled` adds a `thinking` block, where the CLI gives a summary.
      type: object
      required: [type]
      properties:
        type: {type: string}
        display: {type: string, description: "With `omitted`, there is no block."}
        budget_tokens: {type: integer, description: Has no effect; use `output_config.effort`.}
    AnthropicThread:
      description: With `continue`, the request holds only what is new, and takes the rest, with any `system` and `tools` that it leaves out, from an earlier message.
      type: object
      required: [type]
      properties:
        type: {type: string, enum: [create, continue]}
        previous_message_id: {type: string}
    AnthropicMessage:
      description: A whole answer or, at the start of a stream, an empty one.
      type: object
      required: [id, type, role, model, content, stop_reason, stop_sequence, usage]
      properties:
        id: {type: string, description: "`msg_` and the id of its job."}
        type: {type: string, enum: [message]}
        role: {type: string, enum: [assistant]}
        model: {type: string}
        content: {type: array, items: {$ref: "#/components/schemas/AnthropicBlock"}}
        stop_reason: {type: [string, "null"], x-go-type-skip-optional-pointer: false, description: "`end_turn`, `max_tokens`, `stop_sequence` or `tool_use`."}
        stop_sequence: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        usage: {$ref: "#/components/schemas/AnthropicUsage"}
    AnthropicBlock:
      description: One block of an answer.
      type: object
      required: [type]
      properties:
        type: {type: string, enum: [text, thinking, tool_use]}
        text: {type: string, x-go-type-skip-optional-pointer: false}
        thinking: {type: string, x-go-type-skip-optional-pointer: false}
        signature: {type: string, x-go-type-skip-optional-pointer: false, description: Always empty.}
        id: {type: string}
        name: {type: string}
        input: {$ref: "#/components/schemas/JSONObject"}
    AnthropicUsage:
      description: Tokens as the CLI reported them. Those written to a cache count as input; those read from one do not.
      type: object
      required: [input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens]
      properties:
        input_tokens: {type: integer}
        cache_read_input_tokens: {type: integer}
        cache_creation_input_tokens: {type: integer}
        output_tokens: {type: integer}
    AnthropicEvent:
      description: One event of a streamed message. Its type, which is also the event's name, says which fields it has.
      type: object
      required: [type]
      properties:
        type: {type: string, enum: [message_start, content_block_start, content_block_delta, content_block_stop, message_delta, message_stop, ping]}
        message: {$ref: "#/components/schemas/AnthropicMessage", x-go-type-skip-optional-pointer: false}
        index: {type: integer, x-go-type-skip-optional-pointer: false}
        content_block: {$ref: "#/components/schemas/AnthropicBlock", x-go-type-skip-optional-pointer: false}
        delta: {$ref: "#/components/schemas/AnthropicDelta"}
        usage: {$ref: "#/components/schemas/AnthropicUsage", x-go-type-skip-optional-pointer: false}
    AnthropicDelta:
      description: What to append to a block or, with no type, how the message ended.
      type: object
      properties:
        type: {type: string, enum: [text_delta, thinking_delta, input_json_delta]}
        text: {type: string}
        thinking: {type: string}
        partial_json: {type: string}
        stop_reason: {type: string}
        stop_sequence: {type: [string, "null"], x-go-type: json.RawMessage}
    AnthropicError:
      description: An error in the shape that Anthropic's SDKs read.
      type: object
      required: [type, error, request_id]
      properties:
        type: {type: string, enum: [error]}
        error: {$ref: "#/components/schemas/AnthropicErrorDetail"}
        request_id: {type: string}
    AnthropicErrorDetail:
      description: What went wrong, and what to do.
      type: object
      required: [type, message, details]
      properties:
        type: {type: string}
        message: {type: string}
        details: {$ref: "#/components/schemas/AnthropicErrorCode"}
    AnthropicErrorCode:
      description: What the other routes give as `code` and `job_id`.
      type: object
      required: [error_code]
      properties:
        error_code: {type: string}
        job_id: {type: string}

    # ── Embeddings ────────────────────────────────────────────────────────────
    EmbeddingRequest:
      description: Texts to encode. Other fields are ignored.
      type: object
      required: [input]
      properties:
        input: {$ref: "#/components/schemas/EmbeddingInput"}
        model: {type: string, maxLength: 200, description: "`bridge/<profile>` or `bridge/<profile>/<model>` for an endpoint. Any other name means the encoder, except that of an offered encoder which is not the installed one."}
        encoding_format: {type: string, enum: [float, base64], description: The default is `float`.}
        dimensions: {type: integer, minimum: 1, description: "It must be the encoder's own number. An endpoint is given it as it is."}
      examples:
        - {model: english, input: [I was charged twice, "Where is my parcel?"]}
    EmbeddingInput:
      description: One text, or several.
      oneOf: [{$ref: "#/components/schemas/ChatText"}, {$ref: "#/components/schemas/EmbeddingInputList"}]
    EmbeddingInputList:
      description: Several texts.
      type: array
      minItems: 1
      maxItems: 2048
      items: {$ref: "#/components/schemas/EmbeddingInputItem"}
    EmbeddingInputItem:
      description: A text. OpenAI's token numbers are recognised only in order to refuse them with advice.
      oneOf:
        - {$ref: "#/components/schemas/ChatText"}
        - {$ref: "#/components/schemas/EmbeddingToken"}
        - {$ref: "#/components/schemas/EmbeddingTokens"}
    EmbeddingToken:
      description: The number of a token.
      type: integer
    EmbeddingTokens:
      description: A text as the numbers of its tokens.
      type: array
      items: {$ref: "#/components/schemas/EmbeddingToken"}
    EmbeddingList:
      description: The vectors.
      type: object
      required: [object, data, model, usage]
      properties:
        object: {type: string, enum: [list]}
        data: {type: array, items: {$ref: "#/components/schemas/Embedding"}}
        model: {type: string, description: The encoder that made them. Vectors of different encoders cannot be compared.}
        usage: {$ref: "#/components/schemas/EmbeddingUsage"}
    Embedding:
      description: The vector of one input.
      type: object
      required: [object, index, embedding]
      properties:
        object: {type: string, enum: [embedding]}
        index: {type: integer}
        embedding: {$ref: "#/components/schemas/EmbeddingVector"}
        truncated: {type: boolean, description: "The input had more than the encoder's `max_tokens`, and only its start was read."}
    EmbeddingVector:
      description: A vector of length 1.
      oneOf: [{$ref: "#/components/schemas/EmbeddingFloats"}, {$ref: "#/components/schemas/EmbeddingBase64"}]
    EmbeddingFloats:
      description: The numbers.
      type: array
      items: {type: number, format: float}
    EmbeddingBase64:
      description: The numbers as little-endian floats of 32 bits, in base64.
      type: string
    EmbeddingUsage:
      description: The tokens that were read.
      type: object
      required: [prompt_tokens, total_tokens]
      properties:
        prompt_tokens: {type: integer}
        total_tokens: {type: integer}
    Encoder:
      description: This node's sentence encoder.
      type: object
      required: [status, offered]
      properties:
        status: {type: string, enum: [absent, ready, broken], description: "Unless it is `ready`, routing goes by words alone."}
        name: {type: string, description: "The model's name on Hugging Face, or its folder's."}
        dimensions: {type: integer}
        max_tokens: {type: integer, description: How much of a text it reads.}
        error: {type: string, description: "Why the last download failed, or why the encoder is broken."}
        download: {$ref: "#/components/schemas/EncoderDownload"}
        offered:
          description: What can be downloaded. It is empty when the config file names a folder.
          type: array
          items: {$ref: "#/components/schemas/EncoderOffer"}
    EncoderDownload:
      description: The download that is under way.
      type: object
      required: [name, done_bytes, total_bytes]
      properties:
        name: {type: string}
        done_bytes: {type: integer, format: int64}
        total_bytes: {type: integer, format: int64}
    EncoderOffer:
      description: A model that can be downloaded.
      type: object
      required: [model, name, bytes]
      properties:
        model: {$ref: "#/components/schemas/EncoderChoice"}
        name: {type: string, description: Its name on Hugging Face.}
        bytes: {type: integer, format: int64}
    EncoderChoice:
      description: The short name of a model that can be downloaded.
      type: string
      enum: [english, multilingual]
    EncoderPullRequest:
      description: What to download.
      type: object
      additionalProperties: false
      required: [model]
      properties:
        model: {$ref: "#/components/schemas/EncoderChoice"}
      examples:
        - {model: english}

    # ── Jobs ──────────────────────────────────────────────────────────────────
    JobStatus:
      description: Where a job is in its life. The last five are ends.
      type: string
      enum: [queued, running, pause_requested, paused, cancel_requested, succeeded, failed, canceled, interrupted, timed_out]
    Hold:
      description: Why the server itself paused a job or closed a gate.
      type: string
      enum: [quota, rate_limit, provider, sign_in, shutdown, reserve, budget]
    WorkChoice:
      description: What someone chose to do with an agent's work. It is forgotten when the job runs again.
      type: string
      enum: [kept, merged, discarded]
    Waiting:
      description: Why a queued or paused job is not running, or what a running one waits for.
      type: object
      required: [reason, message]
      properties:
        reason:
          description: |
            `resume` means that only a person or a caller can make it go on. `slot`, `folder`, `host` and `node` are what it needs.
            `scheduler` is the owner's pause, and `profile` a profile that is no longer configured. `approval` is a
            running job's wait for a person. The rest are the kinds of `Hold`.
          type: string
          enum: [resume, approval, slot, folder, host, node, scheduler, profile, quota, rate_limit, provider, sign_in, shutdown, reserve, budget]
        message: {type: string, description: "The reason in words, with what can be done about it."}
        until: {type: string, format: date-time, description: "When it is next tried without anyone's help. It is absent when no time is known."}
        jobId: {$ref: "#/components/schemas/UUID", description: "The job that has its folder, if the caller may see that job."}
    Worktree:
      description: A job's git worktree that is still on disk.
      type: object
      required: [path]
      properties:
        path: {type: string}
        uncommitted:
          description: |
            After a success, what the branch could not take and only the worktree holds, such as ignored files and nested
            repositories. A folder ends in a slash. At most 50 are listed.
          type: array
          items: {type: string}
    Timeline:
      description: A page of a job's timeline.
      type: object
      required: [rows]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/TimelineRow"}}
        earlier: {type: integer, format: int64, description: "The `before` that gives the page before this one, if there is one."}
    TimelineRow:
      description: An audit entry. A tool's request also has the state of that tool use.
      type: object
      required: [entry]
      properties:
        entry: {$ref: "#/components/schemas/AuditEntry"}
        tool: {$ref: "#/components/schemas/ToolObservation"}
        subject: {type: string, description: "The start of the command, file or address that a tool was asked for."}
    Diff:
      description: What was changed in a folder.
      type: object
      required: [files]
      properties:
        files: {type: array, items: {$ref: "#/components/schemas/FileChange"}, description: "At most 5,000 from each comparison."}
        more: {type: integer, description: How many more files changed.}
        unknown: {type: string, description: "Why some changes may be missing, if any may be."}
    FileChange:
      description: The change to one file.
      type: object
      required: [path, status, additions, deletions]
      properties:
        path: {type: string, description: "From the job's folder or, for a worktree, from the repository's top."}
        attemptId: {$ref: "#/components/schemas/UUID", description: The attempt that changed it. A worktree's files have none.}
        status: {type: string, enum: [added, modified, deleted]}
        additions: {type: integer}
        deletions: {type: integer}
        patch: {type: string, description: The hunks of a unified diff.}
        omitted: {type: string, enum: [binary, too_large], description: "Why there is no patch. `binary` is also a file of over 1 MiB, and `too_large` one that comes after 8 MiB of patches."}
    JobRequest:
      description: A task for an agent.
      type: object
      required: [prompt]
      additionalProperties: false
      properties:
        prompt: {type: string, minLength: 1, examples: [Add a test for the date parser.]}
        profile: {type: string, maxLength: 300, description: "A profile's name, or any name of a model that the model APIs take. Left out, it is `default` or else the caller's first profile."}
        folder: {type: string, maxLength: 4096, description: "Where the agent works: below the profile's workspace or, without one, an absolute path."}
        worktree: {type: boolean, description: "Give the agent a git worktree, and commit its changes to a branch of their own."}
        readOnly: {type: boolean, description: "Let the agent change nothing. It then shares its folder with other jobs."}
        fallback: {type: boolean, description: "Let the agent's work go on with one of the profile's fallbacks, if the profile is held or out of order."}
        approvals: {$ref: "#/components/schemas/ApprovalMode"}
        allow: {type: array, maxItems: 100, items: {type: string, maxLength: 1000}, description: "Rules such as `Bash(go test:*)`, which this job has on top of its profile's."}
        images: {type: array, maxItems: 20, items: {type: string}, description: "Pictures for the model to see, each as a `data:` URL."}
        files: {type: array, maxItems: 20, items: {$ref: "#/components/schemas/GivenFile"}, description: Files for the agent to read. They are kept out of its folder.}
    GivenFile:
      description: A file that goes with a task.
      type: object
      required: [name, data]
      additionalProperties: false
      properties:
        name: {type: string, minLength: 1, maxLength: 200, description: Without a folder.}
        data: {type: string, description: In base64.}
    ApprovalMode:
      description: What becomes of a permission request. `deny`, the default, refuses it at once. `ask` has it wait for a person, and lets the agent ask questions too.
      type: string
      enum: [ask, deny]
    ApprovalStatus:
      description: "`expired` had no answer in time, and counts as a denial. `withdrawn` was overtaken, as by a pause or a restart; a job that goes on asks again."
      type: string
      enum: [waiting, approved, denied, expired, withdrawn]
    Approval:
      description: Something that waits for a person, or did.
      type: object
      required: [id, jobId, principal, profile, kind, status, summary, expiresAt, createdAt]
      properties:
        id: {type: string}
        jobId: {$ref: "#/components/schemas/UUID"}
        principal: {type: string, description: The job's.}
        profile: {type: string}
        kind: {type: string, enum: [permission, question, step], description: "`step` is a workflow's, whose id is in `tool`."}
        status: {$ref: "#/components/schemas/ApprovalStatus"}
        tool: {type: string}
        summary: {type: string, description: "The first 300 characters of the command, the file's path or the question."}
        detail: {type: string, description: "All of the request, for a person to read, with invisible characters spelt out. Once it is decided, only the audit has it."}
        options: {type: array, items: {type: string}, description: The answers that the agent suggests. Any other is taken too.}
        covers: {type: array, items: {type: string}, description: "What `forJob` would allow. Without it, the request can be allowed only once."}
        forJob: {type: boolean, description: It was allowed with all that it covers.}
        answer: {type: string, description: "The answer to a question, or the reason for a denial."}
        decidedBy: {type: string, description: "A principal, or a mail address."}
        expiresAt: {type: string, format: date-time}
        createdAt: {type: string, format: date-time}
    ApprovalList:
      description: A page of approvals.
      type: object
      required: [approvals]
      properties:
        approvals: {type: array, items: {$ref: "#/components/schemas/Approval"}}
        nextCursor: {type: string}
    ApproveRequest:
      description: A yes.
      type: object
      additionalProperties: false
      properties:
        forJob: {type: boolean, description: "Also allow, for the rest of this job, what the approval `covers`."}
        answer: {type: string, maxLength: 20000, description: A question needs one.}
    DenyRequest:
      description: A no.
      type: object
      additionalProperties: false
      properties:
        reason: {type: string, maxLength: 20000, description: The agent is told it.}
    SessionCommand:
      description: A command that opens a job's session in a terminal.
      type: object
      required: [command, folder, env]
      properties:
        command: {type: array, items: {type: string}, description: The program and its arguments.}
        folder: {type: string}
        env: {type: object, additionalProperties: {type: string}, description: "The profile's variables, which may hold its key."}
    JobInput:
      description: What an inference job was asked.
      type: object
      required: [system, messages, tools]
      properties:
        system: {type: array, items: {type: string}}
        messages: {type: array, items: {$ref: "#/components/schemas/JobInputMessage"}}
        tools: {type: array, items: {$ref: "#/components/schemas/ChatFunction"}}
        schema: {$ref: "#/components/schemas/JSONObject", description: The schema that the answer had to fit.}
    JobInputMessage:
      description: One message of an inference job's history.
      type: object
      required: [role, text]
      properties:
        role: {type: string, description: "Such as `user`, `assistant` or `tool`."}
        text: {type: string}
        images: {type: array, items: {type: string}, description: "As `data:` URLs."}
        documents: {type: array, items: {type: string}, description: "The PDFs, as `data:` URLs."}
        calls: {type: array, items: {$ref: "#/components/schemas/ChatToolCall"}}
        callId: {type: string, description: The call that a `tool` message answers.}
    JobOrigin:
      description: What made a job. `api` is any caller's own request.
      type: string
      enum: [api, workflow, inbox, probe]
    AgentOutcome:
      description: What an agent job left, beside its answer.
      type: object
      properties:
        branch: {type: string}
        worktree: {$ref: "#/components/schemas/Worktree"}
        denials: {type: array, items: {$ref: "#/components/schemas/Denial"}}
    Order:
      description: The direction of a list.
      type: string
      enum: [asc, desc]
    Job:
      description: One durable piece of work for a model.
      type: object
      required: [id, principal, profile, mode, execution, background, status, prompt, messages, pendingMessages, compactions, createdAt, updatedAt]
      properties:
        id: {$ref: "#/components/schemas/UUID"}
        principal: {type: string}
        profile: {type: string, description: The profile that runs it or ran it last.}
        askedProfile: {type: string, description: "The profile that was asked for, if a fallback has taken its place."}
        fallbacks: {type: array, items: {type: string}, description: "The profiles that may take the place of the one that was asked for, in order."}
        mode: {type: string, enum: [cli, channel]}
        execution: {$ref: "#/components/schemas/Execution"}
        background: {type: boolean}
        status: {$ref: "#/components/schemas/JobStatus"}
        prompt: {type: string, description: "An agent's first prompt, or the first 1,000 characters of an inference job's last user message."}
        messages: {type: array, items: {$ref: "#/components/schemas/JobMessage"}}
        pendingMessages: {type: array, items: {$ref: "#/components/schemas/JobMessage"}}
        result: {type: string, x-go-type-skip-optional-pointer: false, description: The text of the newest answer.}
        completion:
          $ref: "#/components/schemas/ChatRequest"
          description: An inference job's request, when it has at most 128 messages and 32 tools and sets no `stop`, limit, effort or sampling.
        usage: {$ref: "#/components/schemas/Usage", description: Summed over every attempt.}
        cachedTokens: {type: integer, description: How many of the usage's prompt tokens were read from a cache.}
        error: {type: string, description: "Why it ended badly or is held, and what to do."}
        errorCode: {type: string}
        hold: {$ref: "#/components/schemas/Hold"}
        retryAt: {type: integer, format: int64, description: "When a held job is tried again, in Unix milliseconds. A job that will not go on by itself has none."}
        waiting: {$ref: "#/components/schemas/Waiting"}
        writing: {type: string, description: The message that a running agent is in the middle of. Only the node that runs it knows.}
        ranMs: {type: integer, format: int64, description: "How long its finished attempts took together, without the time between them."}
        origin: {$ref: "#/components/schemas/JobOrigin"}
        work: {$ref: "#/components/schemas/WorkChoice"}
        approvals: {$ref: "#/components/schemas/ApprovalMode"}
        allow: {type: array, items: {type: string}, description: The rules that it was given.}
        given: {type: array, items: {type: string}, description: The names of the pictures and files that came with the task.}
        sessionId: {$ref: "#/components/schemas/UUID", description: The CLI's native session.}
        agentSession: {type: string, description: "The native session, if its id is not a UUID."}
        node: {type: string, description: "With several nodes, the one that ran the job last, or that must run it."}
        folder: {type: string}
        scratch: {type: boolean, description: "The folder was made for this job. Deleting the job leaves its files, and discarding deletes them."}
        branch: {type: string, description: The git branch that holds a worktree job's changes.}
        worktree: {$ref: "#/components/schemas/Worktree"}
        compactions: {type: integer}
        subagents: {type: object, description: By id., additionalProperties: {$ref: "#/components/schemas/Subagent"}}
        denials: {type: array, items: {$ref: "#/components/schemas/Denial"}}
        workflowRunId: {$ref: "#/components/schemas/UUID"}
        stepId: {type: string}
        createdAt: {type: string, format: date-time}
        updatedAt: {type: string, format: date-time}
    Subagent:
      description: An agent that the job's agent started.
      type: object
      required: [status]
      properties:
        description: {type: string}
        status: {type: string, description: "`running`, `succeeded`, `failed`, or `unknown` when the attempt ended first."}
    Denial:
      description: A permission request that was refused, by a person or for want of one. A job lists its first 100; the audit has them all.
      type: object
      required: [tool]
      properties:
        tool: {type: string}
        toolId: {type: string}
        summary: {type: string, description: "The command, file or address that it was for or, failing that, the start of the tool's input."}
    JobList:
      description: A page of jobs.
      type: object
      required: [jobs, nextCursor]
      properties:
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
        nextCursor: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
    JobStats:
      description: Jobs in figures.
      type: object
      required: [periods]
      properties:
        periods: {type: array, description: "Oldest first, empty ones included.", items: {$ref: "#/components/schemas/JobPeriod"}}
    JobPeriod:
      description: The jobs that were made in one period. Latency, queue time included, is that of its newest 500 waiting inference calls that succeeded.
      type: object
      required: [start, jobs, failed, inputTokens, cachedTokens, outputTokens]
      properties:
        start: {type: string, format: date-time}
        jobs: {type: integer, format: int64}
        failed: {type: integer, format: int64, description: "Failed, interrupted or timed out."}
        inputTokens: {type: integer, format: int64}
        cachedTokens: {type: integer, format: int64, description: Those of the input that were read from a cache.}
        outputTokens: {type: integer, format: int64}
        medianLatencyMs: {type: integer, format: int64}
        p95LatencyMs: {type: integer, format: int64}
    JobResult:
      description: How a job ended.
      type: object
      required: [id, status, result, error]
      properties:
        id: {$ref: "#/components/schemas/UUID"}
        status: {$ref: "#/components/schemas/JobStatus"}
        result: {type: [string, "null"], x-go-type-skip-optional-pointer: false, description: The answer's text once the job has succeeded.}
        error: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        errorCode: {type: string}
        response: {$ref: "#/components/schemas/ChatCompletion", description: "The answer as a waiting call would have had it, calls included."}
        waiting: {$ref: "#/components/schemas/Waiting"}
        branch: {type: string}
        worktree: {$ref: "#/components/schemas/Worktree"}
        denials: {type: array, items: {$ref: "#/components/schemas/Denial"}}
    Attempt:
      description: One run of a job. Its status is `running`, or says how it ended.
      type: object
      required: [id, jobId, status, createdAt, updatedAt]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/UUID"}
        jobId: {$ref: "#/components/schemas/UUID"}
        status: {$ref: "#/components/schemas/JobStatus"}
        profile: {type: string, description: The profile that ran it.}
        model: {type: string, description: The CLI's own name for the model. It is absent when the CLI chose.}
        errorCode: {type: string, description: Why it gave no answer.}
        inputTokens: {type: integer}
        cachedTokens: {type: integer, description: Those of the input that were read from a cache.}
        outputTokens: {type: integer}
        createdAt: {type: string, format: date-time}
        updatedAt: {type: string, format: date-time}
    AttemptList:
      description: A job's attempts.
      type: object
      required: [attempts]
      properties:
        attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}}
    JobMessage:
      description: A prompt, or the answer to one.
      type: object
      required: [id, role, text, createdAt]
      properties:
        id: {type: string}
        role: {type: string, enum: [user, assistant]}
        author: {type: string, description: The principal that sent a follow-up.}
        text: {type: string}
        createdAt: {type: string, format: date-time}
    JobMessageList:
      description: A job's conversation.
      type: object
      required: [messages, pending]
      properties:
        messages: {type: array, items: {$ref: "#/components/schemas/JobMessage"}}
        pending: {type: array, items: {$ref: "#/components/schemas/JobMessage"}}
    FollowUpRequest:
      description: The next prompt for an agent.
      type: object
      required: [text]
      additionalProperties: false
      properties:
        text: {type: string, minLength: 1, maxLength: 100000}
        now: {type: boolean, description: "Do not wait for the running turn: stop what the agent is doing, tell it this, and let it go on."}
      examples:
        - {text: Now add a test for it.}
    MoveRequest:
      description: Where a job moves to.
      type: object
      required: [profile]
      additionalProperties: false
      properties:
        profile: {type: string, minLength: 1, maxLength: 300, description: "A profile's name, or any name of a model that the model APIs take."}
      examples:
        - {profile: codex}
    UsageGroup:
      description: What usage is summed by. A model that the CLI chose has its profile's name, such as `bridge/default`.
      type: string
      enum: [principal, profile, model, day]
    UsageRow:
      description: What one principal, profile, model or day used.
      type: object
      required: [key, calls, failed, inputTokens, cachedTokens, outputTokens]
      properties:
        key: {type: string}
        calls: {type: integer, format: int64, description: "Attempts. A call that fell back has one on each profile that it tried."}
        failed: {type: integer, format: int64, description: Those of the calls that gave no answer.}
        inputTokens: {type: integer, format: int64}
        cachedTokens: {type: integer, format: int64, description: Those of the input that were read from a cache.}
        outputTokens: {type: integer, format: int64}
    UsageReport:
      description: Days come in order, and other rows with the most tokens first.
      type: object
      required: [rows, total]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/UsageRow"}}
        total: {$ref: "#/components/schemas/UsageRow", description: "The sum of the rows, under the key `total`."}
        budget: {$ref: "#/components/schemas/Budget", description: The budget of the caller's token.}
        spent: {$ref: "#/components/schemas/Spent"}
    RetryRequest:
      description: How a retry starts.
      type: object
      additionalProperties: false
      properties:
        continue: {type: boolean, description: Go on in the old native session instead of a new one.}
    Status:
      description: The state of the bridge, as far as the caller may see it.
      type: object
      required: [version, protocolVersion, eventCursorFloor, eventCursor, worker, access, activeJobs, queuedJobs, readiness, scheduler, eventConnections, profiles, templates]
      properties:
        version: {type: string}
        protocolVersion: {type: integer}
        eventCursorFloor: {type: integer, format: int64, description: The lowest `Last-Event-ID` that is still accepted.}
        eventCursor: {type: integer, format: int64, description: The `Last-Event-ID` that gives only what happens from now on.}
        worker: {$ref: "#/components/schemas/Worker", description: That of the default profile.}
        access: {$ref: "#/components/schemas/Access"}
        activeJobs: {type: integer}
        queuedJobs: {type: integer}
        pausedJobs: {type: integer, description: "Those that the server holds, and those that a person paused."}
        inferenceProfiles: {type: array, items: {type: string}, description: The caller's profiles that answer model calls.}
        agentProfiles: {type: array, items: {type: string}, description: The profiles on which the caller may run an agent.}
        readiness: {$ref: "#/components/schemas/Readiness"}
        scheduler: {$ref: "#/components/schemas/Scheduler"}
        eventConnections: {type: integer}
        profiles: {type: array, items: {type: string}}
        templates: {type: array, items: {$ref: "#/components/schemas/TemplateOutline"}}
        configuration: {$ref: "#/components/schemas/Configuration"}
    Access:
      description: What the caller's token holds.
      type: object
      required: [id, owner, scopes]
      properties:
        id: {type: string}
        owner: {type: boolean}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}
    Readiness:
      description: Whether the CLIs look able to work. It is advice, and blocks no call.
      type: object
      required: [ready, profiles]
      properties:
        ready: {type: boolean, description: At least one of the caller's profiles is ready.}
        profiles: {type: array, items: {$ref: "#/components/schemas/ProfileReadiness"}}
    ProfileReadiness:
      description: One profile's CLI.
      type: object
      required: [profile, worker, ready]
      properties:
        profile: {type: string}
        worker: {$ref: "#/components/schemas/Worker"}
        ready: {type: boolean}
        cliVersion: {type: string}
        code: {type: string, description: The error code that a call would probably get.}
        message: {type: string}
        quota: {$ref: "#/components/schemas/Quota"}
        modelQuotas: {type: array, items: {$ref: "#/components/schemas/Quota"}, description: The limits that cover only some models.}
    Quota:
      description: A subscription's limits as its CLI last reported them since the server started.
      type: object
      required: [exhausted, overage, windows, reportedAt]
      properties:
        limit: {type: string, description: The name of a limit that covers only some models.}
        exhausted: {type: boolean}
        overage: {type: boolean}
        windows: {type: array, items: {$ref: "#/components/schemas/QuotaWindow"}}
        reportedAt: {type: string, format: date-time}
    QuotaWindow:
      description: One rolling limit.
      type: object
      required: [name, used]
      properties:
        name: {type: string}
        used: {type: number, format: double, description: From 0 to 1.}
        resetsAt: {type: string, format: date-time}
    Configuration:
      description: The settings in force, for the owner. It holds no secret, and so no profile's `env` or `args`.
      type: object
      required: [dataDir, concurrency, queueLimit, requestsPerMinute, waitTimeoutMs, profiles]
      properties:
        dataDir: {type: string}
        concurrency: {type: integer}
        queueLimit: {type: integer}
        requestsPerMinute: {type: integer}
        waitTimeoutMs: {type: integer, format: int64}
        profiles: {type: object, description: By name., additionalProperties: {$ref: "#/components/schemas/ProfileConfiguration"}}
    ProfileConfiguration:
      description: One profile's settings.
      type: object
      required: [worker, command, permissions, agentAccess]
      properties:
        worker: {$ref: "#/components/schemas/Worker"}
        command: {type: string, description: "It is empty for an endpoint."}
        model: {type: string}
        fallback: {type: array, items: {type: string}}
        aliases: {type: array, items: {type: string}}
        workspace: {type: string}
        permissions: {type: string}
        agentAccess: {type: string}

    # ── Audit ─────────────────────────────────────────────────────────────────
    Event:
      description: One change. Every status has its `job.<status>` and `workflow.<status>`; docs/audit.md lists the other types.
      type: object
      required: [id, principalId, jobId, type, data, createdAt]
      properties:
        id: {type: integer, format: int64}
        principalId: {type: string}
        jobId: {type: [string, "null"], x-go-type-skip-optional-pointer: false, description: Null for a change to a run that no job caused.}
        type: {type: string}
        data: {$ref: "#/components/schemas/Detail"}
        createdAt: {type: string, format: date-time}
    Detail:
      description: What an event or audit entry says. Each type uses a few of these fields.
      type: object
      properties:
        status: {type: string, description: "The new status of the job, run, tool or subagent."}
        reason: {type: string, description: What caused a change of status.}
        errorCode: {type: string}
        error: {type: string}
        retryAt: {type: integer, format: int64, description: In Unix milliseconds.}
        runId: {type: string}
        attemptId: {type: string}
        sessionId: {type: string}
        worker: {type: string}
        profile: {type: string, description: The profile that runs an attempt.}
        fromProfile: {type: string, description: The profile that a job has left.}
        hostId: {type: string}
        role: {type: string}
        text: {type: string, description: "Cut at 16,000 characters."}
        toolId: {type: string}
        name: {type: string, description: The tool's name.}
        parentToolUseId: {type: string}
        file: {$ref: "#/components/schemas/FileUse"}
        subagentId: {type: string}
        approvalId: {type: string}
        by: {type: string, description: Who decided an approval.}
        input: {$ref: "#/components/schemas/JSONValue", description: "In the audit, with `includePayloads`."}
        output: {$ref: "#/components/schemas/JSONValue", description: "In the audit, with `includePayloads`."}
    FileUse:
      description: What a tool does to a file.
      type: object
      required: [path, operation]
      additionalProperties: false
      properties:
        path: {type: string}
        operation: {type: string, enum: [read, write, edit]}
    AuditEntry:
      description: One line of a job's record.
      type: object
      required: [id, jobId, type, source, createdAt, data]
      additionalProperties: false
      properties:
        id: {type: integer, format: int64}
        jobId: {$ref: "#/components/schemas/UUID"}
        attemptId: {$ref: "#/components/schemas/UUID"}
        sessionId: {type: string}
        type: {type: string}
        source: {type: string, enum: [claude, bridge, client], description: "`claude` is whatever a CLI reported, Codex too; `data.worker` says which."}
        createdAt: {type: string, format: date-time}
        data: {$ref: "#/components/schemas/Detail"}
    AuditPage:
      description: A page of a job's audit.
      type: object
      required: [entries, through, nextCursor, summary]
      additionalProperties: false
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        through: {type: integer, format: int64}
        nextCursor: {type: [integer, "null"], format: int64, x-go-type-skip-optional-pointer: false}
        summary: {$ref: "#/components/schemas/AuditSummary"}
    AuditSummary:
      description: Counts over the whole audit, up to `through`.
      type: object
      required: [tools, files, changedFiles, failedTools, unknownTools, events, coverage]
      additionalProperties: false
      properties:
        tools: {type: integer}
        files: {type: integer}
        changedFiles: {type: integer, description: Files that a tool wrote or edited with success. A shell command's files are not seen.}
        failedTools: {type: integer}
        unknownTools: {type: integer}
        events: {type: integer}
        coverage: {type: string, enum: [native_tools, client_functions, host_lifecycle]}
    ToolObservation:
      description: A tool's request and its result. One with no result when its attempt ended is `unknown`.
      type: object
      required: [id, jobId, attemptId, toolId, status]
      additionalProperties: false
      properties:
        id: {type: integer, format: int64}
        jobId: {$ref: "#/components/schemas/UUID"}
        attemptId: {$ref: "#/components/schemas/UUID"}
        toolId: {type: string}
        name: {type: string}
        sessionId: {type: string}
        parentToolUseId: {type: string}
        status: {type: string, enum: [requested, succeeded, failed, unknown]}
        requestedAt: {type: string, format: date-time}
        completedAt: {type: string, format: date-time, x-go-type-skip-optional-pointer: false}
        durationMs: {type: number, format: double, x-go-type-skip-optional-pointer: false}
        file: {$ref: "#/components/schemas/FileUse"}
        input: {$ref: "#/components/schemas/JSONValue"}
        output: {$ref: "#/components/schemas/JSONValue"}
    ToolPage:
      description: A page of tool uses.
      type: object
      required: [tools, nextCursor]
      additionalProperties: false
      properties:
        tools: {type: array, items: {$ref: "#/components/schemas/ToolObservation"}}
        nextCursor: {type: [integer, "null"], format: int64, x-go-type-skip-optional-pointer: false}

    # ── Workflows ─────────────────────────────────────────────────────────────
    Template:
      description: Steps, each of which runs as a job.
      type: object
      required: [id, steps]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Name"}
        description: {type: string, maxLength: 2000, x-omitempty: false, x-omitzero: false}
        inputs: {type: array, maxItems: 32, items: {$ref: "#/components/schemas/Name"}, x-omitempty: false}
        worktree: {type: boolean, description: "Give each run one git worktree, in which its steps work one at a time."}
        steps: {type: array, minItems: 1, maxItems: 32, items: {$ref: "#/components/schemas/TemplateStep"}}
      examples:
        - id: fix
          inputs: [task]
          steps:
            - {id: write, profile: claude, prompt: "{{input.task}}"}
            - {id: review, profile: codex, readOnly: true, prompt: "Review this work: {{steps.write}}"}
    TemplateStep:
      description: >-
        One job. It has one of `prompt`, `run`, `approval` and `merge`. A prompt or a question may use `{{input.name}}`,
        and `{{steps.id}}` of a step that it comes after. A command gets those as `$INPUT_NAME` and `$STEP_ID`.
      type: object
      required: [id]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Name"}
        prompt: {type: string, minLength: 1, maxLength: 100000, description: The task for an agent.}
        check: {$ref: "#/components/schemas/StepCheck"}
        run: {type: string, minLength: 1, maxLength: 20000, description: "A script for `sh`, which must exit with 0."}
        approval: {type: string, minLength: 1, maxLength: 100000, description: "A question, to which a person must say yes."}
        merge: {type: boolean, description: "Merge the run's worktree into the branch that its folder has checked out."}
        timeout: {type: string, maxLength: 20, description: "Such as `90s` or `48h`. Left out, it is the profile's for an agent, an hour for a command, and a week for an approval."}
        profile: {$ref: "#/components/schemas/Name", description: "Left out, it is `default` for an agent, and the first agent's for any other step."}
        needs:
          description: The earlier steps that must succeed first. Left out, it is the step before; empty, none.
          type: array
          maxItems: 32
          items: {$ref: "#/components/schemas/Name"}
          x-omitempty: false
        folder: {type: string, maxLength: 4096, description: "As for a job; a relative path starts from the run's folder."}
        worktree: {type: boolean}
        readOnly: {type: boolean}
        fallback: {type: boolean, description: As for a job.}
    StepCheck:
      description: A command that must pass before an agent's step succeeds. Its output goes back to the agent when it fails.
      type: object
      required: [run]
      additionalProperties: false
      properties:
        run: {type: string, minLength: 1, maxLength: 20000}
        retries: {type: integer, minimum: 0, maximum: 20, x-go-type-skip-optional-pointer: false, description: How often the agent may try again. Left out it is 3.}
        timeout: {type: string, maxLength: 20, description: For one run of the command. Left out it is an hour.}
    ScheduleRequest:
      description: When to run which template.
      type: object
      required: [cron, templateId]
      additionalProperties: false
      properties:
        cron: {type: string, maxLength: 200, description: "Minute, hour, day of the month, month and day of the week; or a word such as `@daily`."}
        timezone: {type: string, maxLength: 100, description: "Such as `Europe/Berlin`. Left out, it is the server's."}
        templateId: {type: string, maxLength: 64}
        inputs: {type: object, additionalProperties: {type: string}}
        folder: {type: string, maxLength: 4096}
      examples:
        - {cron: "0 3 * * mon-fri", timezone: Europe/Berlin, templateId: fix, inputs: {task: Update the dependencies.}}
    Schedule:
      description: A template that runs at set times.
      type: object
      required: [id, cron, templateId, inputs, paused]
      properties:
        id: {type: string}
        cron: {type: string}
        timezone: {type: string}
        templateId: {type: string}
        inputs: {type: object, additionalProperties: {type: string}}
        folder: {type: string}
        paused: {type: boolean}
        nextAt: {type: string, format: date-time, description: Absent while it is paused.}
        lastRun: {$ref: "#/components/schemas/ScheduledRun"}
        missed: {type: string, description: "Why no run began when it was last due, if none did."}
    ScheduledRun:
      description: The newest run of a schedule.
      type: object
      required: [id, status, createdAt]
      properties:
        id: {$ref: "#/components/schemas/UUID"}
        status: {$ref: "#/components/schemas/JobStatus"}
        createdAt: {type: string, format: date-time}
    ScheduleList:
      description: Every schedule.
      type: object
      required: [schedules]
      properties:
        schedules: {type: array, items: {$ref: "#/components/schemas/Schedule"}}
    TemplateList:
      description: Every template.
      type: object
      required: [templates]
      properties:
        templates: {type: array, items: {$ref: "#/components/schemas/Template"}}
    TemplateOutline:
      description: A template without its prompts.
      type: object
      required: [id, inputs, steps]
      properties:
        id: {type: string}
        description: {type: string}
        inputs: {type: array, items: {type: string}}
        steps: {type: array, items: {$ref: "#/components/schemas/StepOutline"}}
    StepOutline:
      description: A step without its prompt.
      type: object
      required: [id, profile]
      properties:
        id: {type: string}
        profile: {type: string}
    WorkflowRunRequest:
      description: A template, and a value for each of its inputs.
      type: object
      required: [templateId]
      additionalProperties: false
      properties:
        templateId: {type: string}
        inputs: {type: object, additionalProperties: {type: string}}
        folder: {type: string, maxLength: 4096, description: "Where the steps work, as for a job."}
      examples:
        - {templateId: fix, inputs: {task: Make the date parser accept ISO weeks.}}
    WorkflowRun:
      description: One run of a template.
      type: object
      required: [id, principal, template, inputs, jobIds, steps, status, cancelRequested, pauseRequested, blocked, createdAt]
      properties:
        id: {$ref: "#/components/schemas/UUID"}
        principal: {type: string}
        template: {$ref: "#/components/schemas/Template"}
        inputs: {type: object, additionalProperties: {type: string}}
        folder: {type: string, description: "The folder that it was given, or that its worktree was made from."}
        jobIds: {type: array, items: {$ref: "#/components/schemas/UUID"}, description: In the order in which they were made.}
        steps: {type: array, items: {$ref: "#/components/schemas/WorkflowStep"}}
        status: {$ref: "#/components/schemas/JobStatus"}
        cancelRequested: {type: boolean}
        pauseRequested: {type: boolean}
        blocked: {type: boolean, description: "A step ended badly or could not start, so no more will."}
        scheduleId: {type: string, description: The schedule that started it.}
        outcome: {$ref: "#/components/schemas/AgentOutcome", description: "The branch and the worktree that its steps share, once one has begun there. A listed run leaves it out."}
        work: {$ref: "#/components/schemas/WorkChoice"}
        error: {type: string}
        createdAt: {type: string, format: date-time}
    WorkflowStep:
      description: A step of a run. It has a job and a status once it has started.
      type: object
      required: [id, needs]
      properties:
        id: {type: string}
        needs: {type: array, items: {type: string}}
        execution: {$ref: "#/components/schemas/Execution"}
        jobId: {$ref: "#/components/schemas/UUID"}
        status: {$ref: "#/components/schemas/JobStatus"}
        outcome: {$ref: "#/components/schemas/AgentOutcome", description: A listed run leaves it out.}
    WorkflowRunList:
      description: A page of runs.
      type: object
      required: [runs, nextCursor]
      properties:
        runs: {type: array, items: {$ref: "#/components/schemas/WorkflowRun"}}
        nextCursor: {type: [string, "null"], x-go-type-skip-optional-pointer: false}

    # ── Channel ───────────────────────────────────────────────────────────────
    HostID:
      description: A name that a host chooses for itself.
      type: string
      minLength: 1
      maxLength: 200
    HostRequest:
      description: Names a host.
      type: object
      required: [id]
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/HostID"}
      examples:
        - {id: laptop}
    Lease:
      description: How long a host has until its next heartbeat.
      type: object
      required: [expiresInMs]
      properties:
        expiresInMs: {type: integer, format: int64}
    Disconnected:
      description: Confirms the end of a lease.
      type: object
      required: [disconnected]
      properties:
        disconnected: {type: boolean}
    PendingJobs:
      description: Jobs that a host may claim.
      type: object
      required: [jobs]
      properties:
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
    ClaimRequest:
      description: A host with a lease, and a queued channel job.
      type: object
      required: [hostId, jobId]
      additionalProperties: false
      properties:
        hostId: {$ref: "#/components/schemas/HostID"}
        jobId: {$ref: "#/components/schemas/UUID"}
    Claim:
      description: A job that the host now holds.
      type: object
      required: [attempt, job]
      properties:
        attempt: {$ref: "#/components/schemas/ClaimedAttempt"}
        job: {$ref: "#/components/schemas/Job"}
    ClaimedAttempt:
      description: An attempt with its secret fence, which is shown only here.
      type: object
      required: [id, jobId, owner, fence, status]
      properties:
        id: {$ref: "#/components/schemas/UUID"}
        jobId: {$ref: "#/components/schemas/UUID"}
        owner: {type: string, description: The host's id.}
        fence: {$ref: "#/components/schemas/UUID"}
        status: {$ref: "#/components/schemas/JobStatus"}
    ProgressRequest:
      description: A line of progress. With empty text it only asks for the status.
      type: object
      required: [hostId, attemptId, fence, text]
      additionalProperties: false
      properties:
        hostId: {$ref: "#/components/schemas/HostID"}
        attemptId: {$ref: "#/components/schemas/UUID"}
        fence: {$ref: "#/components/schemas/UUID"}
        text: {type: string, maxLength: 16000}
    Progress:
      description: On `pause_requested` or `cancel_requested`, the host should stop.
      type: object
      required: [status]
      properties:
        status: {$ref: "#/components/schemas/JobStatus"}
    CompleteRequest:
      description: A channel job's answer.
      type: object
      required: [hostId, attemptId, fence, result]
      additionalProperties: false
      properties:
        hostId: {$ref: "#/components/schemas/HostID"}
        attemptId: {$ref: "#/components/schemas/UUID"}
        fence: {$ref: "#/components/schemas/UUID"}
        result: {type: string, maxLength: 100000}
    StoppedRequest:
      description: The attempt on which the host has stopped working.
      type: object
      required: [hostId, attemptId, fence]
      additionalProperties: false
      properties:
        hostId: {$ref: "#/components/schemas/HostID"}
        attemptId: {$ref: "#/components/schemas/UUID"}
        fence: {$ref: "#/components/schemas/UUID"}

    # ── Inbox ─────────────────────────────────────────────────────────────────
    Discovery:
      description: The document at /.well-known/agent.json.
      type: object
      required: [version, name, description, message_endpoint, authentication, actions, rate_limit, response_modes, access]
      properties:
        version: {type: string, enum: ["1.0"]}
        name: {type: string}
        description: {type: string}
        message_endpoint: {type: string, description: The absolute URL to send messages to.}
        authentication: {$ref: "#/components/schemas/DiscoveryAuthentication"}
        actions: {type: array, items: {$ref: "#/components/schemas/DiscoveryAction"}}
        rate_limit: {$ref: "#/components/schemas/DiscoveryRateLimit"}
        response_modes: {type: array, items: {type: string, enum: [sync, poll, callback]}}
        access: {$ref: "#/components/schemas/DiscoveryAccess"}
    DiscoveryAuthentication:
      description: How to show a token.
      type: object
      required: [type, header]
      properties:
        type: {type: string, enum: [bearer]}
        header: {type: string, enum: [Authorization]}
    DiscoveryAction:
      description: Something that a sender can ask for.
      type: object
      required: [name, description, parameters]
      properties:
        name: {type: string}
        description: {type: string}
        parameters: {$ref: "#/components/schemas/JSONObject"}
        response_schema: {$ref: "#/components/schemas/JSONObject"}
    DiscoveryRateLimit:
      description: The allowance of one sender, for sending and polling together.
      type: object
      required: [requests_per_minute]
      properties:
        requests_per_minute: {type: integer}
    DiscoveryAccess:
      description: How to get a token.
      type: object
      required: [instructions]
      properties:
        instructions: {type: string}
        contact_url: {type: string}
        registration_endpoint: {type: string, description: Given while senders may register themselves.}
    InboxPriority:
      description: How urgent the sender says that a message is. The default is `normal`.
      type: string
      enum: [low, normal, high, urgent]
    InboxStatus:
      description: Where a message stands. `failed` means that its mail has not gone; it may yet become `routed`. `responded` is final.
      type: string
      enum: [received, classifying, routed, failed, responded]
    InboxResponseStatus:
      description: "`delivered` once the sender has polled or accepted a callback. `failed` means that the callback gave up; a poll still delivers."
      type: string
      enum: [pending, delivered, failed]
    InboxFrom:
      description: Who is writing, in their own words.
      type: object
      required: [agent]
      properties:
        agent: {type: string, minLength: 1, maxLength: 500}
        on_behalf_of: {type: string, maxLength: 500, description: The person that the agent acts for.}
        callback_url: {type: string, maxLength: 4096, description: Where responses are posted. It must lead to a public address. Staff see it with its secrets masked.}
    InboxSendRequest:
      description: A structured message, with `action`, a free-form one, with `subject`, or the next of a thread. Unknown fields are ignored.
      type: object
      required: [from]
      properties:
        from: {$ref: "#/components/schemas/InboxFrom"}
        action: {type: string, maxLength: 500, description: One of the discovery document's actions.}
        parameters: {$ref: "#/components/schemas/JSONObject"}
        subject: {type: string, maxLength: 2000}
        body: {type: string, maxLength: 50000}
        priority: {$ref: "#/components/schemas/InboxPriority"}
        thread_id: {type: string, maxLength: 500, description: Joins this sender's messages into one conversation. A later one keeps the action unless it names another.}
        metadata: {$ref: "#/components/schemas/JSONObject"}
        reply_to: {type: string, maxLength: 500, description: "The id of an earlier message of this sender, whose conversation this one continues."}
        attachments: {$ref: "#/components/schemas/InboxFiles"}
      examples:
        - {from: {agent: shop-assistant}, action: request_quote, parameters: {quantity: 40}}
        - {from: {agent: shop-assistant}, subject: Charged twice, body: Order 1042 appears twice on the statement.}
    InboxFiles:
      description: Up to 20 files, of 15 MiB in all. More is a 413, as is a message that would take its sender past its quota.
      type: array
      items: {$ref: "#/components/schemas/InboxFile"}
    InboxFile:
      description: A file to attach.
      type: object
      required: [name, data]
      properties:
        name: {type: string, maxLength: 1000, description: Folders and control characters are taken out of it.}
        content_type: {type: string, maxLength: 255, description: "Without it, the type is told from the name or the content."}
        data: {type: string, x-go-type: "[]byte", description: "Its bytes in base64, with padding. Line breaks are ignored."}
    InboxAttachment:
      description: A stored file.
      type: object
      required: [id, name, content_type, size, sha256, url]
      properties:
        id: {type: string}
        name: {type: string}
        content_type: {type: string, description: What its author says that it is.}
        size: {type: integer, format: int64, description: In bytes.}
        sha256: {type: string, description: In hex.}
        url: {type: string, description: "Where to get it, with your token. On the staff's routes it is a path on the same server."}
    InboxHookReceipt:
      description: What became of a webhook's delivery.
      type: object
      required: [message]
      properties:
        id: {type: string, description: The message's. Absent if the hook leaves this event out.}
        message: {type: string, description: The outcome in words.}
    InboxMessagePost:
      description: The body that is posted to an action's `webhook_url`.
      type: object
      required: [type, id, action, sender, from, subject, body, parameters, metadata, priority, attachments, received_at, respond_url, link]
      properties:
        type: {type: string, enum: [message.received]}
        id: {type: string, description: The message's.}
        action: {type: string}
        sender: {type: string, description: The principal that sent it.}
        from: {$ref: "#/components/schemas/InboxFrom"}
        subject: {type: string}
        body: {type: string}
        parameters: {$ref: "#/components/schemas/JSONObject"}
        metadata: {$ref: "#/components/schemas/JSONObject"}
        priority: {$ref: "#/components/schemas/InboxPriority"}
        thread_id: {type: string}
        follows: {type: string, description: The earlier message that this one follows up.}
        attachments: {type: array, items: {$ref: "#/components/schemas/InboxAttachment"}}
        received_at: {type: string, format: date-time}
        respond_url: {type: string, description: "Where to post the response, with a token that has `inbox:respond`."}
        link: {type: string, description: Its page in the console.}
    InboxReceipt:
      description: What became of a message that was just sent.
      type: object
      required: [id, status, action, auto_reply, message]
      properties:
        id: {type: string}
        status: {type: string, enum: [routed, failed]}
        action: {type: string, description: "`general` when no action fits."}
        auto_reply: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        message: {type: string, description: What happens next.}
    InboxPoll:
      description: A message as its sender sees it.
      type: object
      required: [id, status, action, auto_reply, routed_to, received_at, response, responses]
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/InboxStatus"}
        action: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        auto_reply: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        routed_to: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        received_at: {type: string, format: date-time}
        response:
          description: The newest response.
          anyOf: [{$ref: "#/components/schemas/InboxAnswer"}, {type: "null"}]
          x-go-type-skip-optional-pointer: false
        responses: {type: array, description: Oldest first., items: {$ref: "#/components/schemas/InboxAnswer"}}
        thread_id: {type: string}
        closed: {type: boolean, description: "Staff have closed it, or it has been canceled. No response is to be expected."}
        answered_in: {type: string, description: The later message of its thread whose response answers this one too.}
        attachments: {type: array, description: The message's own., items: {$ref: "#/components/schemas/InboxAttachment"}}
    InboxAnswer:
      description: A response as the sender sees it.
      type: object
      required: [id, body, structured_data, responded_at]
      properties:
        id: {type: string}
        body: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        structured_data: {$ref: "#/components/schemas/JSONObject"}
        responded_at: {type: string, format: date-time}
        attachments: {type: array, items: {$ref: "#/components/schemas/InboxAttachment"}}
    InboxRespondRequest:
      description: A response. `structured_data` must fit the action's `response_schema`. Unknown fields are ignored.
      type: object
      properties:
        body: {type: string, maxLength: 50000}
        structured_data: {$ref: "#/components/schemas/JSONObject"}
        responded_by: {type: string, maxLength: 500, description: The default is `api`.}
        attachments: {$ref: "#/components/schemas/InboxFiles"}
        if_unanswered:
          type: boolean
          description: Refuses with a 409 `already_answered` if the newest answer is someone else's, or the sender has canceled the message.
      examples:
        - {body: The second charge is refunded., structured_data: {refunded: true}}
    InboxResponseRecord:
      description: A response as it is stored.
      type: object
      required: [id, messageId, status, body, structuredData, respondedBy, createdAt, updatedAt]
      properties:
        id: {type: string}
        messageId: {type: string}
        status: {$ref: "#/components/schemas/InboxResponseStatus"}
        body: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        structuredData: {$ref: "#/components/schemas/JSONObject"}
        respondedBy: {type: string}
        createdAt: {type: string, format: date-time}
        updatedAt: {type: string, format: date-time}
        attachments: {type: array, items: {$ref: "#/components/schemas/InboxAttachment"}}
    InboxCallback:
      description: The body that is posted to a sender's `callback_url`.
      type: object
      required: [message_id, response_id, body, structured_data, responded_by, responded_at]
      properties:
        message_id: {type: string}
        response_id: {type: string}
        body: {type: [string, "null"], x-go-type-skip-optional-pointer: false}
        structured_data: {$ref: "#/components/schemas/JSONObject"}
        responded_by: {type: string, description: "The name that the responder gave, or `email` for a reply by mail."}
        responded_at: {type: string, format: date-time}
        attachments: {type: array, items: {$ref: "#/components/schemas/InboxAttachment"}}
    InboxRegisterRequest:
      description: A sender's account of itself, for the owner to read.
      type: object
      required: [agent]
      additionalProperties: false
      properties:
        agent: {type: string, minLength: 1, maxLength: 500}
        contact: {type: string, maxLength: 500, description: How to reach whoever runs it.}
      examples:
        - {agent: shop-assistant, contact: ops@example.org}
    InboxCredentials:
      description: A sender's secrets, shown this once.
      type: object
      required: [id, token, webhook_secret]
      properties:
        id: {type: string, description: The sender's principal.}
        token: {type: string}
        webhook_secret: {type: string, description: The Standard Webhooks secret that signs this sender's callbacks.}
    Notification:
      description: The body that is posted to `notify.url`.
      type: object
      required: [id, event, title, detail, created_at]
      properties:
        id: {type: string}
        event: {type: string, enum: [draft_waiting, draft_failed, delivery_failed, reply_refused, mail_login_failed, sign_in_lapsed, job_ended, approval_waiting, schedule_missed, message_due_soon, message_overdue, budget_spent]}
        title: {type: string}
        detail: {type: string, description: "What happened, with the text that it concerns."}
        about: {type: string, description: "The id of the message, job or approval, or the name of the profile or schedule."}
        link: {type: string, description: Its page in the console.}
        created_at: {type: string, format: date-time}
        text: {type: string, description: "The title, detail and link for a chat service, with `&`, `<` and `>` escaped as Slack asks."}
        mrkdwn: {type: boolean, x-go-type-skip-optional-pointer: false, description: "Always false, so that a chat service shows `text` as it is."}

    # ── InboxAdmin ────────────────────────────────────────────────────────────
    ExportLine:
      description: One line of an export. It has one of `job`, `audit`, `message` and `attachment`, but for the last, which has `complete` or `error`.
      type: object
      properties:
        job: {$ref: "#/components/schemas/Job", x-go-type-skip-optional-pointer: false}
        request: {$ref: "#/components/schemas/JSONObject", description: "Beside an inference job, its whole request as it is stored, in no API's dialect."}
        answer: {$ref: "#/components/schemas/JSONObject", description: "Beside a job, its newest answer as it is stored, function calls included."}
        audit: {$ref: "#/components/schemas/AuditEntry", x-go-type-skip-optional-pointer: false}
        message: {$ref: "#/components/schemas/InboxMessageDetail", x-go-type-skip-optional-pointer: false}
        complete: {type: boolean, description: Nothing is missing.}
        error: {$ref: "#/components/schemas/ErrorDetail", x-go-type-skip-optional-pointer: false}
        attachment: {$ref: "#/components/schemas/InboxExportedFile", x-go-type-skip-optional-pointer: false}
    InboxSettings:
      description: The inbox's identity, and what happens to a message that fits no action.
      type: object
      additionalProperties: false
      properties:
        name: {type: string, maxLength: 200}
        description: {type: string, maxLength: 5000}
        default_email: {type: string, maxLength: 254, description: "Where `general` messages go. Without it, to `inbox.smtp.from`."}
        default_auto_reply: {type: string, maxLength: 5000}
        default_repliers: {$ref: "#/components/schemas/InboxRepliers"}
        contact_url: {type: string, maxLength: 2000, description: "Where a sender asks for a token: an http, https or mailto URL. It is published."}
        registration: {$ref: "#/components/schemas/InboxRegistration"}
        default_handler: {$ref: "#/components/schemas/InboxHandler"}
        default_answer_within: {$ref: "#/components/schemas/InboxAnswerWithin"}
        default_escalate_to: {type: string, maxLength: 254, description: Who is mailed when a `general` message is overdue.}
        default_webhook_url: {type: string, maxLength: 4096, description: Where each `general` message is posted.}
        default_webhook_secret: {type: string, description: "Signs those posts. The server makes it, and ignores it in a request."}
      examples:
        - {name: Example Shop, description: Orders and billing., default_email: hello@example.com}
    InboxRegistration:
      description: Whether senders may get a token by themselves. The caps count the last 24 hours.
      type: object
      additionalProperties: false
      properties:
        enabled: {type: boolean}
        per_day: {type: integer, minimum: 1, maximum: 100000, description: The default is 100.}
        per_address_per_day: {type: integer, minimum: 1, maximum: 100000, description: The default is 3. An IPv6 /64 is one address.}
        allow_models: {type: boolean, description: Lets their messages start handlers and model calls. Only the owner can turn it on.}
    InboxRepliers:
      description: |
        Whose mailed replies count, beside the address that was written to: addresses and `@domain`s.
        The default is that address's domain, unless it is a public mail provider's.
      type: array
      maxItems: 200
      items: {type: string, maxLength: 254}
    InboxHandler:
      description: What drafts an action's responses. It names a profile or a workflow, and only the owner can set or change it.
      type: object
      additionalProperties: false
      properties:
        profile: {type: string, maxLength: 64, description: "Answers in inference mode, with no tools."}
        workflow:
          type: string
          maxLength: 64
          description: |
            A template, whose last step's answer is the draft. Its inputs may be `message`, `subject`, `body`, `parameters`, `agent`,
            `instructions`, `response_schema`, and the names of the action's parameters.
        instructions: {type: string, maxLength: 50000, description: What the model should know and do.}
        approve: {type: string, enum: [manual, auto], description: "`auto` sends a draft unread. The default is `manual`."}
        allow_writes: {type: boolean, description: Gives a workflow its profiles' own permissions in place of read-only tools.}
        accept_risk_of_leaks:
          type: boolean
          description: |
            Needed for `auto` with a workflow or a signed-in profile. A sender's text can steer the model into
            repeating whatever it can see: files, the account's address, or `AGENTS.md`.
    InboxActionRequest:
      description: An action. `parameters` and `response_schema` are JSON Schemas.
      type: object
      required: [description]
      additionalProperties: false
      properties:
        description: {type: string, minLength: 1, maxLength: 2000, description: "Published, and learnt by the classifier."}
        email: {type: string, maxLength: 254, description: Where its messages are mailed. It is needed unless there is a `webhook_url`.}
        auto_reply: {type: string, maxLength: 5000, description: Given to the sender at once.}
        repliers: {$ref: "#/components/schemas/InboxRepliers"}
        parameters: {$ref: "#/components/schemas/JSONObject"}
        response_schema: {$ref: "#/components/schemas/JSONObject"}
        handler: {$ref: "#/components/schemas/InboxHandler"}
        examples: {type: array, description: Messages that belong here. Never published., maxItems: 20000, items: {type: string, maxLength: 50000}}
        answer_within: {$ref: "#/components/schemas/InboxAnswerWithin"}
        escalate_to: {type: string, maxLength: 254, description: Who is mailed when a message is overdue.}
        webhook_url: {type: string, maxLength: 4096, description: "Where each message is posted. It must lead to a public address, or one in `inbox.callbacks.allow_networks`."}
      examples:
        - description: Invoices, payments and refunds
          email: billing@example.com
          examples: [I was charged twice]
    InboxAction:
      description: An action as it is stored.
      type: object
      required: [name, description, email, examples, updated_at]
      properties:
        name: {type: string}
        description: {type: string}
        email: {type: string}
        auto_reply: {type: string}
        repliers: {$ref: "#/components/schemas/InboxRepliers"}
        parameters: {$ref: "#/components/schemas/JSONObject"}
        response_schema: {$ref: "#/components/schemas/JSONObject"}
        handler: {$ref: "#/components/schemas/InboxHandler"}
        examples: {type: array, items: {type: string}}
        updated_at: {type: string, format: date-time}
        answer_within: {$ref: "#/components/schemas/InboxAnswerWithin"}
        escalate_to: {type: string}
        webhook_url: {type: string, description: "In a list, its secrets are masked."}
        webhook_secret: {type: string, description: "The Standard Webhooks secret that signs its posts. It changes when the URL does, and a list leaves it out."}
    InboxActionList:
      description: Every action, by name.
      type: object
      required: [actions]
      properties:
        actions: {type: array, items: {$ref: "#/components/schemas/InboxAction"}}
    InboxImport:
      description: The names of the actions that an import touched.
      type: object
      required: [saved, deleted]
      properties:
        saved: {type: array, items: {type: string}}
        deleted: {type: array, items: {type: string}}
    InboxExamplesImport:
      description: How many rows became examples.
      type: object
      required: [added, already_known]
      properties:
        added: {type: integer}
        already_known: {type: integer}
    InboxClassifyRequest:
      description: A free-form message to try.
      type: object
      required: [subject]
      additionalProperties: false
      properties:
        subject: {type: string, maxLength: 2000}
        body: {type: string, maxLength: 50000}
      examples:
        - {subject: I was charged twice}
    InboxMethod:
      description: Who chose the action. `manual` is a reroute, `thread` an earlier message of the conversation, and `hook` an incoming webhook.
      type: string
      enum: [sender, builtin, model, manual, thread, hook]
    InboxClassification:
      description: Where a message would go.
      type: object
      required: [action, confidence, method]
      properties:
        action: {type: string, description: "`general` when no action fits."}
        confidence: {type: number, format: double, description: From 0 to 1.}
        method: {$ref: "#/components/schemas/InboxMethod"}
        nearest: {type: string, description: "The built-in classifier's best guess, before the cut-off."}
    InboxMessageSummary:
      description: A message in a list.
      type: object
      required: [id, sender, agent, subject, preview, priority, status, action, method, confidence, received_at, open, closed]
      properties:
        id: {type: string}
        sender: {type: string, description: The principal of the token that sent it.}
        agent: {type: string}
        subject: {type: string}
        preview: {type: string, description: The first 200 characters of the body.}
        priority: {$ref: "#/components/schemas/InboxPriority"}
        thread_id: {type: string}
        status: {$ref: "#/components/schemas/InboxStatus"}
        action: {type: string}
        method: {$ref: "#/components/schemas/InboxMethod"}
        confidence: {type: number, format: double}
        routed_to: {type: string}
        received_at: {type: string, format: date-time}
        open: {type: boolean, description: "It waits for staff: it has been neither answered nor closed, or has been reopened."}
        closed: {type: boolean}
        closed_by: {type: string}
        canceled: {type: boolean, description: Its sender closed it.}
        answered_in: {type: string, description: The later message of its thread whose response answers this one too.}
        assignee: {type: string}
        due_at: {type: string, format: date-time, description: When its time to answer ends. An open message is overdue from then on.}
        attachment_count: {type: integer}
    InboxMessageList:
      description: A page of messages.
      type: object
      required: [messages]
      properties:
        messages: {type: array, items: {$ref: "#/components/schemas/InboxMessageSummary"}}
        next_cursor: {type: string, description: Absent on the last page.}
    InboxMessageDetail:
      description: A message and all that happened to it. Each list is oldest first.
      type: object
      required: [message, from, body, parameters, metadata, responses, deliveries, replies, reroutes, drafts, thread]
      properties:
        message: {$ref: "#/components/schemas/InboxMessageSummary"}
        from: {$ref: "#/components/schemas/InboxFrom"}
        body: {type: string}
        parameters: {$ref: "#/components/schemas/JSONObject"}
        metadata: {$ref: "#/components/schemas/JSONObject"}
        auto_reply: {type: string}
        responses: {type: array, items: {$ref: "#/components/schemas/InboxResponseRecord"}}
        deliveries: {type: array, items: {$ref: "#/components/schemas/InboxDelivery"}}
        replies: {type: array, items: {$ref: "#/components/schemas/InboxReply"}}
        reroutes: {type: array, items: {$ref: "#/components/schemas/InboxReroute"}}
        drafts: {type: array, items: {$ref: "#/components/schemas/InboxDraft"}}
        thread: {type: array, description: The newest 100 messages of its thread., items: {$ref: "#/components/schemas/InboxMessageSummary"}}
        attachments: {type: array, items: {$ref: "#/components/schemas/InboxAttachment"}}
        notes: {type: array, items: {$ref: "#/components/schemas/InboxNote"}}
        sender_blocked: {type: boolean}
    InboxOrder:
      description: Which messages a list has first.
      type: string
      enum: [newest, oldest]
    InboxAnswerWithin:
      description: The time to answer, such as `30m`, `4h` or `2 days`. Staff are reminded after three quarters of it. Empty is none.
      type: string
      maxLength: 50
    InboxChange:
      description: A change to a message. A field that is left out stays.
      type: object
      additionalProperties: false
      properties:
        assignee:
          description: A colleague's name, such as that of their token. `me` is the caller; `none`, empty text and null are nobody.
          type: [string, "null"]
          maxLength: 254
          x-go-type: nullable.Nullable[string]
          x-go-type-import: {path: github.com/oapi-codegen/nullable}
        closed: {type: boolean, x-go-type-skip-optional-pointer: false, description: "`true` takes it out of the queue with no answer, and `false` puts it back."}
        if_unassigned: {type: boolean, description: Refuses with a 409 `already_assigned` if someone else has it.}
      examples:
        - {assignee: me}
    InboxBulkChange:
      description: One change to many messages.
      type: object
      required: [ids]
      additionalProperties: false
      properties:
        ids: {type: array, minItems: 1, maxItems: 200, items: {type: string}}
        assignee:
          description: A colleague's name, such as that of their token. `me` is the caller; `none`, empty text and null are nobody.
          type: [string, "null"]
          maxLength: 254
          x-go-type: nullable.Nullable[string]
          x-go-type-import: {path: github.com/oapi-codegen/nullable}
        closed: {type: boolean, x-go-type-skip-optional-pointer: false, description: "`true` takes it out of the queue with no answer, and `false` puts it back."}
        if_unassigned: {type: boolean, description: Refuses with a 409 `already_assigned` if someone else has it.}
      examples:
        - {ids: [msg_5xk2v7qwnd3hbc6yfjr4tmza], closed: true}
    InboxQueue:
      description: The open messages in figures.
      type: object
      required: [open, mine, unassigned, overdue, staff]
      properties:
        open: {type: integer, format: int64}
        mine: {type: integer, format: int64}
        unassigned: {type: integer, format: int64}
        overdue: {type: integer, format: int64}
        staff: {type: array, description: "The owner, and every principal with the scope `inbox:manage`.", items: {type: string}}
    InboxNoteRequest:
      description: A note for colleagues.
      type: object
      required: [text]
      additionalProperties: false
      properties:
        text: {type: string, minLength: 1, maxLength: 50000}
      examples:
        - {text: The bank has confirmed the second charge.}
    InboxNote:
      description: A private note on a message.
      type: object
      required: [id, author, text, created_at]
      properties:
        id: {type: string}
        author: {type: string}
        text: {type: string}
        created_at: {type: string, format: date-time}
    InboxConversation:
      description: What was said in a thread, oldest first.
      type: object
      required: [turns]
      properties:
        turns: {type: array, items: {$ref: "#/components/schemas/InboxTurn"}}
    InboxTurn:
      description: A message, a response or a note.
      type: object
      required: [kind, id, message_id, author, body, created_at]
      properties:
        kind: {type: string, enum: [message, response, note]}
        id: {type: string}
        message_id: {type: string}
        author: {type: string}
        subject: {type: string, description: "A message's, unless it is the same as the one before."}
        body: {type: string}
        data: {$ref: "#/components/schemas/JSONObject", description: "A message's parameters, or a response's structured data."}
        attachments: {type: array, items: {$ref: "#/components/schemas/InboxAttachment"}}
        created_at: {type: string, format: date-time}
    InboxExportedFile:
      description: The content of an attachment that the message before it lists.
      type: object
      required: [id, message_id, name, content_type, data]
      properties:
        id: {type: string}
        message_id: {type: string}
        name: {type: string}
        content_type: {type: string}
        data: {type: string, x-go-type: "[]byte", description: In base64.}
    InboxBlock:
      description: A sender whose messages are refused.
      type: object
      required: [sender, blocked_by, created_at]
      properties:
        sender: {type: string}
        address: {type: string, description: "The IP address or network that it registered from, where nobody can register now."}
        blocked_by: {type: string}
        created_at: {type: string, format: date-time}
    InboxBlockList:
      description: A page of blocks, newest first.
      type: object
      required: [blocks]
      properties:
        blocks: {type: array, items: {$ref: "#/components/schemas/InboxBlock"}}
        next_cursor: {type: string, description: Absent on the last page.}
    InboxHookSignature:
      description: How the other service signs. `standard` is Standard Webhooks.
      type: string
      enum: [github, standard]
    InboxHookRequest:
      description: An incoming webhook.
      type: object
      required: [action, signature]
      additionalProperties: false
      properties:
        action: {type: string, maxLength: 64, description: "The action of its messages, or `general`."}
        signature: {$ref: "#/components/schemas/InboxHookSignature"}
        events:
          description: The only events to take, such as `issues.opened`, or `issues` for all that start so. The default is every event.
          type: array
          maxItems: 100
          items: {type: string, minLength: 1, maxLength: 200}
        secret: {type: string, maxLength: 500, description: "The secret, for a service that makes its own. The default is one that the server makes."}
        new_secret: {type: boolean, description: Replaces the secret with a new one. The old one stops working at once.}
      examples:
        - {action: general, signature: github, events: [issues.opened]}
    InboxHook:
      description: An incoming webhook as it is stored.
      type: object
      required: [name, action, signature, url, sender]
      properties:
        name: {type: string}
        action: {type: string}
        signature: {$ref: "#/components/schemas/InboxHookSignature"}
        events: {type: array, items: {type: string}}
        url: {type: string, description: Where the other service posts.}
        sender: {type: string, description: The principal of its messages.}
        secret: {type: string, description: Given only when the hook is saved.}
    InboxHookList:
      description: Every incoming webhook, by name.
      type: object
      required: [hooks]
      properties:
        hooks: {type: array, items: {$ref: "#/components/schemas/InboxHook"}}
    InboxEvent:
      description: Something that happened in the inbox.
      type: object
      required: [id, type, created_at]
      properties:
        id: {type: integer, format: int64}
        type:
          type: string
          enum:
            [received, classified, rerouted, responded, assigned, closed, reopened, canceled, noted, deleted, message_due_soon, message_overdue,
             draft_waiting, draft_failed, delivery_failed, reply_refused, mail_login_failed, sender_blocked, sender_unblocked]
        message_id: {type: string}
        by: {type: string, description: "Who did it, if anyone did."}
        detail: {type: string, description: "The action, the assignee, the blocked sender, or the id of the response or note."}
        created_at: {type: string, format: date-time}
    InboxResponderCounts:
      description: One person's or program's responses, by the day on which they were given.
      type: object
      required: [name, responses, first_responses, late]
      properties:
        name: {type: string, description: "The `responded_by` that was given, else the token's name; or the address of a reply by mail."}
        responses: {type: integer, format: int64}
        first_responses: {type: integer, format: int64, description: Those that were the first to their message.}
        late: {type: integer, format: int64, description: First responses that came after the time to answer.}
        mean_response_seconds: {type: number, format: double, description: From a message to its first response.}
    InboxLetter:
      description: The mail that a message is sent as.
      type: object
      required: [to, reply_to, subject, text, html]
      properties:
        to: {type: string}
        reply_to: {type: string, description: Holds the message's secret reply token.}
        subject: {type: string}
        text: {type: string}
        html: {type: string}
    InboxRerouteRequest:
      description: The action that a message should have had.
      type: object
      required: [action]
      additionalProperties: false
      properties:
        action: {type: string, description: "An action's name, or `general`."}
        teach: {type: boolean, x-go-type-skip-optional-pointer: false, description: Whether the classifier learns from it. The default is true.}
      examples:
        - {action: billing}
    InboxReroute:
      description: One correction of a message's action.
      type: object
      required: [from, to, by, taught, created_at]
      properties:
        from: {type: string}
        to: {type: string}
        by: {type: string}
        taught: {type: boolean, description: Whether the classifier goes by it now. A later reroute of the message replaces it.}
        created_at: {type: string, format: date-time}
    InboxDraftStatus:
      description: "`writing` becomes `waiting` or `failed`, and those become `approved` or `rejected`. A draft that is withdrawn becomes `rejected`."
      type: string
      enum: [writing, waiting, failed, approved, rejected]
    InboxDraft:
      description: A response that a handler proposes.
      type: object
      required: [id, message_id, status, body, created_at, updated_at]
      properties:
        id: {type: string}
        message_id: {type: string}
        status: {$ref: "#/components/schemas/InboxDraftStatus"}
        body: {type: string}
        structured_data: {$ref: "#/components/schemas/JSONObject"}
        error: {type: string, description: Why it failed.}
        job_id: {type: string}
        run_id: {type: string}
        response_id: {type: string}
        decided_by: {type: string, description: "Who approved or rejected it; `inbox` when that was automatic."}
        withdrawn: {type: string, description: "Why the inbox rejected it: the message was answered or rerouted first."}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    InboxDraftEdit:
      description: What replaces the draft's own. A field that is left out stays.
      type: object
      additionalProperties: false
      properties:
        body: {type: string, maxLength: 50000, x-go-type-skip-optional-pointer: false}
        structured_data: {$ref: "#/components/schemas/JSONObject"}
      examples:
        - {body: The second charge is refunded.}
    InboxDraftList:
      description: A page of drafts, newest first.
      type: object
      required: [drafts]
      properties:
        drafts: {type: array, items: {$ref: "#/components/schemas/InboxDraft"}}
        next_cursor: {type: string, description: Absent on the last page.}
    InboxDeliveryKind:
      description: |
        `mail` carries a message to staff, and `webhook` to its action's URL. `callback` carries a response to the sender, and `push` an A2A task.
        The others are mail to staff: `notice` says what of a reply was not passed on, `warning` that two people have answered,
        `reminder` and `escalation` that time is running out or has, and `cancellation` that the sender has withdrawn the message.
      type: string
      enum: [mail, callback, notice, webhook, push, warning, reminder, escalation, cancellation]
    InboxDeliveryStatus:
      description: "`failed` has given up or bounced. `canceled` was overtaken by a reroute."
      type: string
      enum: [pending, delivered, failed, canceled]
    InboxReplayRequest:
      description: Chooses among the failing deliveries.
      type: object
      additionalProperties: false
      properties:
        kind: {$ref: "#/components/schemas/InboxDeliveryKind"}
        ids: {type: array, minItems: 1, maxItems: 1000, items: {type: string}}
    InboxReplayed:
      description: The outcome of replaying many deliveries.
      type: object
      required: [replayed]
      properties:
        replayed: {type: integer}
    InboxDelivery:
      description: Something that has to leave, and each try at it.
      type: object
      required: [id, message_id, kind, target, status, tries, created_at]
      properties:
        id: {type: string}
        message_id: {type: string}
        response_id: {type: string}
        subject: {type: string, description: Its message's.}
        sender: {type: string, description: The principal that sent its message.}
        kind: {$ref: "#/components/schemas/InboxDeliveryKind"}
        target: {type: string, description: "A mail address, or a URL with its secrets masked."}
        status: {$ref: "#/components/schemas/InboxDeliveryStatus"}
        next_try_at: {type: string, format: date-time}
        tries: {type: array, items: {$ref: "#/components/schemas/InboxTry"}}
        created_at: {type: string, format: date-time}
    InboxTry:
      description: One try at a delivery.
      type: object
      required: [at, duration_ms]
      properties:
        at: {type: string, format: date-time}
        duration_ms: {type: integer, format: int64}
        http_status: {type: integer}
        error: {type: string, description: Absent when the try succeeded.}
    InboxDeliveryList:
      description: A page of deliveries, newest first.
      type: object
      required: [deliveries]
      properties:
        deliveries: {type: array, items: {$ref: "#/components/schemas/InboxDelivery"}}
        next_cursor: {type: string, description: Absent on the last page.}
    InboxReplyStatus:
      description: Whether a mail became a response.
      type: string
      enum: [accepted, refused]
    InboxReply:
      description: A mail that came in.
      type: object
      required: [id, status, from, subject, body, attachments, created_at]
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/InboxReplyStatus"}
        reason:
          description: Why it was refused.
          type: string
          enum: [no_token, own_mail, bounce, automatic, not_a_reply, forged, not_allowed, empty, too_long]
        detail: {type: string, description: "The reason in words or, for an accepted mail, which of its files were left out."}
        message_id: {type: string}
        response_id: {type: string}
        from: {type: string}
        subject: {type: string}
        body: {type: string, description: Without quotes or signature.}
        attachments: {type: integer, description: "How many it had, not counting the pictures of its signature."}
        created_at: {type: string, format: date-time}
        files: {type: array, description: The attachments that are kept., items: {$ref: "#/components/schemas/InboxAttachment"}}
    InboxReplyList:
      description: A page of incoming mail, newest first.
      type: object
      required: [replies]
      properties:
        replies: {type: array, items: {$ref: "#/components/schemas/InboxReply"}}
        next_cursor: {type: string, description: Absent on the last page.}
    InboxSender:
      description: A sender that registered itself.
      type: object
      required: [id, agent, address, created_at]
      properties:
        id: {type: string, description: "Its principal, by which its token is revoked."}
        agent: {type: string}
        contact: {type: string}
        address: {type: string, description: The IP address or network that it came from.}
        created_at: {type: string, format: date-time}
        blocked: {type: boolean}
    InboxSenderList:
      description: A page of self-registered senders, newest first.
      type: object
      required: [senders]
      properties:
        senders: {type: array, items: {$ref: "#/components/schemas/InboxSender"}}
        next_cursor: {type: string, description: Absent on the last page.}
    InboxDraftOutcomes:
      description: What became of the drafts that one action's handler began in those days. Those of deleted messages are not counted.
      type: object
      required: [action, unedited, edited, automatic, unused]
      properties:
        action: {type: string}
        unedited: {type: integer, format: int64, description: A person sent them as they were.}
        edited: {type: integer, format: int64, description: A person changed them and then sent them.}
        automatic: {type: integer, format: int64, description: "They went out unread, by `approve: auto`."}
        unused: {type: integer, format: int64, description: "They were written, and then rejected or withdrawn."}
    InboxClassifier:
      description: What the built-in classifier has learnt.
      type: object
      required: [learning, examples, to_encode]
      properties:
        learning: {type: boolean, description: A change has not been fully learnt yet.}
        examples: {type: integer, description: How many examples and reroutes it routes by.}
        encoder: {type: string, description: The encoder that it routes with. Absent while it goes by words alone.}
        to_encode: {type: integer, description: How many texts the encoder has yet to read.}
    InboxPrecedent:
      description: An answer that staff have approved for reuse.
      type: object
      required: [response_id, message_id, text, approved_by, approved_at]
      properties:
        response_id: {type: string}
        message_id: {type: string, description: The message that it first answered.}
        text: {type: string, description: All that a handler is given of it.}
        approved_by: {type: string}
        approved_at: {type: string, format: date-time}
        similarity: {type: number, format: double, description: "When found for a message: how alike the two messages are, up to 1."}
    InboxPrecedentList:
      description: Reusable answers.
      type: object
      required: [precedents]
      properties:
        precedents: {type: array, items: {$ref: "#/components/schemas/InboxPrecedent"}}
        next_cursor: {type: string, description: Absent on the last page.}
    InboxPrecedentRequest:
      description: What to reuse.
      type: object
      additionalProperties: false
      properties:
        text: {type: string, maxLength: 50000, description: The default is the response's body., x-go-type-skip-optional-pointer: false}
      examples:
        - {text: A second charge is refunded within five days.}
    InboxCounts:
      description: Messages counted by the day on which they came, in UTC, and by their present action.
      type: object
      required: [received, responded]
      properties:
        day: {type: string, description: "In `days`, as YYYY-MM-DD."}
        action: {type: string, description: In `actions`.}
        received: {type: integer, format: int64}
        responded: {type: integer, format: int64}
        mean_response_seconds: {type: number, format: double, description: To the first response.}
    InboxStats:
      description: The inbox in figures. Days with no messages are left out.
      type: object
      required: [total, days, actions, drafts]
      properties:
        drafts: {type: array, items: {$ref: "#/components/schemas/InboxDraftOutcomes"}}
        total: {$ref: "#/components/schemas/InboxCounts"}
        days: {type: array, items: {$ref: "#/components/schemas/InboxCounts"}}
        actions: {type: array, items: {$ref: "#/components/schemas/InboxCounts"}}
        responders: {type: array, description: "Who answered in those days, the busiest first.", items: {$ref: "#/components/schemas/InboxResponderCounts"}}
