overlay: 1.0.0
info:
  title: What the Go client leaves out
  version: 1.0.0
actions:
  - description: >-
      The headers of a conditional save are no arguments of the client's methods, which programs call without them.
      A program that wants one sets it with a RequestEditorFn.
    target: $.paths.*.*.parameters[?(@['$ref'] == '#/components/parameters/IfMatch' || @['$ref'] == '#/components/parameters/IfAbsent')]
    remove: true
  - description: Nor is this parameter, for the same reason.
    target: $.paths['/v1/inbox/replies/{id}/accept'].post.parameters[?(@.name == 'if_unanswered')]
    remove: true
