# Everyday coding: build, test, edit and commit freely; ask before anything leaves the machine.
rules:
  - deny: "exec({'command': 'git push --force *'})"
    reason: Use --force-with-lease.
  - deny: "read({'path': '*/.env'})"
    reason: It holds secrets. Read .env.example.
  - ask: "exec({'command': 'git push *'})"
  - ask: "exec({'command': 'npm publish *'})"
  - ask: "exec({'command': 'cargo publish *'})"
  - allow: "write({'path': './*'})"
  - allow: "exec({'command': 'git add *'})"
  - allow: "exec({'command': 'git commit *', '@effect': 'ordinary'})"
  - allow: "exec({'command': 'npm test *'})"
  - allow: "exec({'command': 'npm run build *'})"
  - allow: "exec({'command': 'cargo build *'})"
  - allow: "exec({'command': 'cargo test *'})"
  - allow: "http({'method': 'GET', 'url': 'https://developer.mozilla.org/*'})"

tests:
  - allow: "cargo test 2>&1 | tail -20"
  - allow: "mkdir -p src/api && echo done > notes.txt"
  - allow: "git add -A && git commit -m 'Stop using sudo and rm -rf'"
  - ask: "npm test && git push"
  - ask: "write({'path': '.git/hooks/pre-commit'})"
  - ask: "write({'path': '/etc/hosts'})"
  - deny: "git push origin main -f"
  - deny: "grep KEY .env"
