# An unattended build job, for `callgate run`. Nobody can answer there, so whatever would ask is denied.
rules:
  - deny: git push
    reason: The job leaves its commits for a person to push.
  - deny: http()
    reason: The job works offline.
  - deny: write(.github/)
    reason: The job may not change its own pipeline.
  - allow: write(src/)
  - allow: write(tests/)
  - allow: npm ci
  - allow: npm test *
  - allow: npm run lint *
  - allow: git add *
  - allow: "exec({'command': 'git commit *', '@effect': 'ordinary'})"

tests:
  - allow: "npm ci && CI=1 npm test"
  - allow: "write({'path': 'src/index.ts'})"
  - ask: "npm install left-pad"
  - ask: "write({'path': 'src/../package.json'})"
  - deny: "curl https://example.com/setup"
  - deny: "cp job.yml .github/workflows/job.yml"
  - deny: "timeout 60 git -C . push"
