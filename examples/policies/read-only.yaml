# Reviews and investigations: nothing is written.
write:
  allow: []
shell:
  allow: ["git diff", "git log --oneline -20"]
tools:
  allow: ["WebFetch", "WebSearch"]
