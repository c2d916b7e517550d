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
    | `errors` | the shape of its errors; `openai` is the `Error` schema |
    | `rate` | the allowance that it draws on: `ordinary` (the default), `control`, `lease`, `sender` or `none` |
    | `maxBodyBytes` | the largest request body; 1 MiB by default |
    | `nullIsAbsent` | a field that is `null` counts as left out |
    | `anyOrigin` | a page from any origin may read it |

    JSON may nest 128 deep. A field that is repeated, or spelt in another letter case, is refused.
  license:
    name: Apache-2.0
    identifier: Apache-2.0
servers:
  - url: http://127.0.0.1:8766
    description: The default main listener.
tags:
  - name: System
    description: Whether the server is up, and this document.
  - name: Admin
    description: The owner's controls.

paths:
  # ── System ──────────────────────────────────────────────────────────────────
  /healthz:
    get:
      operationId: getHealth
      tags: [System]
      summary: Check that the process is alive
      description: Touches nothing but the listener.
      security: []
      x-policy: {listener: public, errors: openai, rate: none}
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
      description: 200 while the database answers, with or without a CLI; otherwise 503.
      security: []
      x-policy: {listener: main, errors: openai, rate: none}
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
      x-policy: {listener: main, errors: openai}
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
      description: Ends every token of the id and closes its open requests. To replace the owner's token, delete `owner.token` and restart.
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

  # ── Inbox ───────────────────────────────────────────────────────────────────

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

  parameters:
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: Makes a retry safe. The same key and body give the first request's outcome; the same key with another body is a 409.
      schema: {type: string, maxLength: 128}

  schemas:
    # ── Shared ────────────────────────────────────────────────────────────────
    Name:
      description: A name that is safe in a URL.
      type: string
      pattern: ^[a-zA-Z0-9_-]{1,64}$
      examples: [default]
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
    OpenAPIDocument:
      description: An OpenAPI 3.1 document.
      type: object
      x-go-type: map[string]json.RawMessage

    # ── Admin ─────────────────────────────────────────────────────────────────
    Scope:
      description: |
        What a token may do. `read` sees models and its own jobs, runs and events; `submit` starts jobs; `control` pauses, resumes,
        cancels and retries them; `workflows` starts runs; `host` claims channel jobs. `inbox:send` sends messages and polls for their
        answers; `inbox:respond` answers them; `inbox:manage` uses the owner's inbox routes.
      type: string
      enum: [read, submit, control, workflows, host, "inbox:send", "inbox:respond", "inbox:manage"]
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
        revoked: {type: boolean}
        profiles: {type: array, items: {type: string}}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}
        createdAt: {type: string, format: date-time}
    RevokeRequest:
      description: The principal whose tokens end.
      type: object
      required: [id]
      additionalProperties: false
      properties:
        id: {type: string}
      examples:
        - {id: editor}
    Revoked:
      description: Confirms a revocation.
      type: object
      required: [revoked]
      properties:
        revoked: {type: boolean}

    # ── Inbox ─────────────────────────────────────────────────────────────────
