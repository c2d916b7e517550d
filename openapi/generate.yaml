# Options that every generated package shares. scripts/generate adds each package's own.
compatibility:
  schema-merging-behavior: v3
  always-prefix-enum-values: true
  preserve-original-operation-id-casing-in-embedded-spec: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [MIME, CLI]
  # An optional field is a plain value that is left out when zero. Where zero and absent differ,
  # or where null is sent, the field says `x-go-type-skip-optional-pointer: false`.
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
  skip-prune: true
