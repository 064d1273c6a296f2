# source:
#   - path: src/client.ts
#     symbol: Client
#
# examples:
#   - id: hello
#     path: examples/hello
#     steps:
#       - { command: npm start, purpose: Run it }
#
# goals:
#   - id: first-request
#     example: hello
#     choices: [Which region to use]
#
# diagnostics:
#   - code: E_TIMEOUT
#     summary: The server did not answer in time.
#     remediation: [Raise the timeout]
