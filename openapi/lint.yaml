extends: [[vacuum:oas, recommended]]
rules:
  # Field names follow the APIs that we are compatible with, in both of their styles.
  camel-case-properties: off
  # Paths such as /.well-known/agent.json are fixed by their protocols.
  paths-kebab-case: off
  # Request bodies carry examples; a field's type and description say enough.
  oas3-missing-example: off
  description-duplication: off
  # A response or parameter is described once, by its schema.
  operation-4xx-response: off
  # JSONValue has no type on purpose.
  oas-missing-type: off
