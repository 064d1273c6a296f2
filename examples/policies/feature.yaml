# Feature work: source and tests may change, and a few packages may never come in.
write:
  allow: ["src/**", "tests/**", "package.json"]
  deny: ["src/generated/**"]
dependencies:
  deny: ["left-pad", "@legacy/*"]
shell:
  allow: ["npm test", "git diff"]
