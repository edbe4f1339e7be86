# What `setup --sandbox` knows besides the policy. Each value is a list of words.

# Fields by which a call asks to run outside the sandbox, or to reach more from inside it.
leaving_fields: dangerouslyDisableSandbox allowed_domains with_escalated_permissions sandbox_permissions additional_permissions

# Ordinary builds write there. The programs, settings and credentials beside a cache stay closed.
build_caches:
  - /tmp ~/.cargo/registry ~/.cargo/git ~/.cargo/.package-cache ~/.cargo/.package-cache-mutate ~/.cargo/.global-cache
  - ~/.npm/_cacache ~/.npm/_logs ~/.cache/yarn ~/.yarn/berry/cache ~/.local/share/pnpm/store ~/.cache/pnpm ~/.bun/install/cache
  - ~/.cache/pip ~/.cache/uv ~/.cache/go-build ~/go/pkg/mod ~/.gradle/caches ~/.m2/repository ~/.nuget/packages
  - ~/.cache/ccache ~/.cache/sccache
caches_on_macos: ~/Library/Caches/pip ~/Library/Caches/go-build ~/Library/Caches/Yarn ~/Library/pnpm/store

# Secret files that no exception and no dependency shares a name with. They are closed in every project, and all others by name.
always_secret_names: .env .env.local

# A guard names these at any depth, which no host can say for writes. They are closed at each project's root.
closed_for_project_rules: .callgate
closed_for_git_internals: .git/hooks .git/config .git/config.worktree
closed_for_host_settings:
  - .claude/settings.json .claude/settings.local.json .claude/hooks .claude/plugins .claude/skills/approval .claude/commands/approval.md
  - .claude/scheduled_tasks.json .mcp.json .codex .gemini .cursor .opencode opencode.json opencode.jsonc .factory
  - .github/hooks .github/copilot .github/extensions .github/mcp.json .vscode/mcp.json .vscode/settings.json

# For a host that removes variables only by their exact names. Those that `setup` finds in its environment are added.
well_known_secrets:
  - ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN OPENAI_API_KEY GEMINI_API_KEY GOOGLE_API_KEY GH_TOKEN GITHUB_TOKEN GITLAB_TOKEN NPM_TOKEN
  - NODE_AUTH_TOKEN CARGO_REGISTRY_TOKEN PYPI_TOKEN TWINE_PASSWORD HF_TOKEN AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
  - AZURE_CLIENT_SECRET CLOUDFLARE_API_TOKEN VERCEL_TOKEN SLACK_BOT_TOKEN STRIPE_SECRET_KEY VAULT_TOKEN DATABASE_URL PGPASSWORD
  - CLAUDE_CODE_OAUTH_TOKEN
# For a host that takes globs.
secret_variable_globs: '*KEY* *SECRET* *TOKEN* *PASSWORD* *PASSWD* *CREDENTIAL*'

# Commands that print the package registry which the person's own tool uses, with commas between their words.
# After a `>` stands the word that the address follows. The flags keep npm from writing to the home folder.
registry_commands: npm,config,get,registry,--logs-max=0,--cache=/dev/null,--update-notifier=false pip3,install,--help>--index-url go,env,GOPROXY
