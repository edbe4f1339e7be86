# Edit, build, test and commit inside the project without a prompt.
# The agent can write code and run it, so this stops accidents and not a hostile agent.
rules:
  # This allows the commands but not their writes, which need the `write` rule below.
  - allow: "exec({'@does': ['reads', 'queries', 'edits', 'builds', 'commits'], '@in': ['project', 'temp']})"
  # A sandbox that follows the policy contains the code that the gate cannot read.
  - allow: "exec({'@confined': true, '@code': ['inline', 'script', 'build', 'unknown'], '@does': ['reads', 'queries', 'edits', 'builds', 'commits', 'unknown'], '@in': ['project', 'temp']})"
  - allow: "write({'@in': ['project', 'temp']})"
  # Claude Code keeps its plans there.
  - allow: "write({'path': '~/.claude/plans/*.md'})"
  - allow: "web_search({})"

tests:
  - allow: "cargo test 2>&1 | tail -20"
  - allow: "git add -A && git commit -m 'Mend the parser'"
  - allow: "rm -rf node_modules && npm ci"
  - allow: "mkdir -p src/api && echo done > /tmp/notes.txt"
  - ask: "git push"
  - ask: "npm install left-pad"
  - ask: "npm run deploy"
  - ask: "git reset --hard"
  - ask: "cat .env"
  - ask: "cp a.txt /opt/a.txt"
  - deny: "rm -rf src"
