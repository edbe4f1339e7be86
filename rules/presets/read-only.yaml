# Look, and change nothing: every write, and every command that is not read-only, is denied.
rules:
  - deny: "write({})"
    reason: This agent may only read.
  - deny: "exec({'@effect': ['ordinary', 'risky']})"
    reason: This agent may only read.

tests:
  - allow: "git log --oneline | head"
  - allow: "gh pr view 3"
  - deny: "echo done > notes.txt"
  - deny: "cargo test"
