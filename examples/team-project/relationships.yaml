version: 1
relationships:
  - from: repo:web
    type: calls
    to: repo:api
