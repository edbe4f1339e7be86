# Everyday coding: build, test, edit and commit freely; ask before anything leaves the machine.
rules:
  - deny: git push --force
    reason: Use --force-with-lease.
  - deny: read(.env)
    reason: It holds secrets. Read .env.example.
  - ask: git push
  - ask: npm publish
  - ask: cargo publish
  - allow: write(./)
  - allow: git add *
  - allow: "exec({'command': 'git commit *', '@effect': 'ordinary'})"
  - allow: npm test *
  - allow: npm run build *
  - allow: cargo build *
  - allow: cargo test *
  - allow: http(developer.mozilla.org)

tests:
  - allow: "cargo test 2>&1 | tail -20"
  - allow: "mkdir -p src/api && echo done > notes.txt"
  - allow: "git add -A && git commit -m 'Stop using sudo and rm -rf'"
  - ask: "npm test && git push"
  - ask: "write({'path': '.git/hooks/pre-commit'})"
  - ask: "write({'path': '/etc/hosts'})"
  - deny: "git push origin main -f"
  - deny: "grep KEY .env"
