overlay: 1.0.0
info:
  title: Hints for the Go generator
  version: 1.0.0
actions:
  - description: The generated client sends every parameter that is not a nil pointer, so optional ones must stay pointers.
    target: $..parameters[?(@.in == 'query' || @.in == 'header')]
    update:
      x-go-type-skip-optional-pointer: false
