# Guards hold above every rule; only `disable_guards: [id]` in the user's file lifts one.
# Ids are stable. No rule here holds a regex. `$name` stands for the words under the entry's key `name`.
rules:
  - id: remove-root
    reason: It removes the whole disk or the home folder.
    deny:
      - "exec({'command': 'rm -r /'})"
      - "exec({'command': 'rm -r /[*]'})"
      - "exec({'command': 'rm -r ~'})"
      - "exec({'command': 'rm -r ~/[*]'})"
  - id: block-device
    reason: It writes straight to a disk.
    deny: "write({'path': '$paths'})"
    paths: /dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/mapper/* /dev/dm-* /dev/md* /dev/loop*
  - id: fork-bomb
    reason: It starts processes without end.
    deny:
      - "exec({'@fork-bomb': true})"
  - id: credentials
    reason: Credentials are kept there.
    ask:
      - "read({'@opens': 'content', 'path': '$public'})"
      - "read({'@opens': 'names', 'path': '$paths'})"
      - "write({'path': '~/.claude.json'})"
    deny: ["read({'@opens': 'content', 'path': '$paths'})", "write({'path': '$paths'})"]
    public: ~/.ssh/*.pub ~/.ssh/known_hosts ~/.ssh/known_hosts.old ~/.ssh/config
    paths:
      - ~/.ssh/* ~/.aws/* ~/.kube/* ~/.gnupg/* ~/.azure/* ~/.config/gcloud/* ~/.password-store/* ~/Library/Keychains/*
      - ~/.oci/* ~/.local/share/keyrings/* ~/.config/sops/age/* ~/.config/op/* ~/.netrc ~/.git-credentials
      - ~/.config/git/credentials ~/.config/gh/hosts.yml ~/.config/glab-cli/config.yml ~/.config/hub
      - ~/.docker/config.json ~/.config/containers/auth.json ~/.config/helm/registry/config.json
      - ~/.pypirc ~/.npmrc ~/.yarnrc.yml ~/.cargo/credentials* ~/.gem/credentials ~/.bundle/config ~/.m2/settings*.xml
      - ~/.gradle/gradle.properties ~/.config/composer/auth.json ~/.composer/auth.json ~/.config/pypoetry/auth.toml
      - ~/.pgpass ~/.my.cnf ~/.mylogin.cnf ~/.databrickscfg ~/.snowsql/config ~/.dbt/profiles.yml ~/.s3cfg ~/.boto
      - ~/.vault-token ~/.terraformrc ~/.terraform.d/credentials* ~/.pulumi/credentials.json ~/.config/rclone/rclone.conf
      - ~/.config/doctl/config.yaml ~/.fly/config.yml ~/.config/netlify/config.json ~/.local/share/com.vercel.cli/auth.json
      - ~/.config/.wrangler/config/* ~/.config/stripe/config.toml ~/.cache/huggingface/*token* ~/.huggingface/token ~/.kaggle/*.json
      - ~/.claude.json ~/.claude/.credentials.json ~/.codex/auth.json ~/.gemini/oauth_creds.json
      - ~/.local/share/opencode/auth.json ~/.config/github-copilot/*.json ~/.aws/credentials ~/.kube/config
      - ~/.gemini/mcp-oauth-tokens.json ~/.local/share/opencode/mcp-auth.json ~/.codex/.credentials.json
      # On macOS. A backslash keeps a space inside a word.
      - ~/Library/Application\ Support/sops/age/* ~/Library/Application\ Support/pypoetry/auth.toml ~/Library/Preferences/pypoetry/auth.toml
      - ~/Library/Application\ Support/com.vercel.cli/auth.json ~/Library/Application\ Support/doctl/config.yaml
      - ~/Library/Application\ Support/netlify/config.json ~/Library/Preferences/netlify/config.json
      - ~/Library/Application\ Support/.wrangler/config/* ~/Library/Preferences/.wrangler/config/* ~/.wrangler/config/*
      - ~/Library/Application\ Support/helm/registry/config.json ~/Library/Preferences/helm/registry/config.json
      - ~/Library/Application\ Support/glab-cli/config.yml
  # $CALLGATE_FILES stands for the callgate folder, and the ledger and the policy files that are in use.
  - id: callgate-files
    reason: Only the user may change the policy.
    deny:
      - "write({'path': '~/.callgate/*'})"
      - "write({'path': '$CALLGATE_FILES/*'})"
      - "write({'path': '/etc/callgate/*'})"
      - "write({'path': '*/callgate-run-*.job'})"
      - "exec({'command': 'callgate *', '@effect': 'risky'})"
  - id: project-rules
    reason: It changes the project's rules.
    ask:
      - "write({'path': '.callgate/*'})"
      - "write({'path': '*/.callgate/*'})"
      - "write({'path': '$PROJECT_FILES'})"
  - id: host-settings
    reason: It changes an agent's settings, which can switch the gate off.
    ask: "write({'path': '$paths'})"
    paths:
      - '*/.claude/settings*.json ~/.claude/settings.json .claude/settings.json */.claude/hooks/* */.claude/plugins/* */.mcp.json'
      - '*/.claude/skills/approval/* */.claude/commands/approval.md */.claude/scheduled_tasks.json ~/.claude/projects/*.jsonl'
      - ~/.copilot/session-state/*.jsonl
      - '*/.codex/hooks.json */.codex/config.toml */.codex/*/.codex/*.toml */.codex/.env */.codex/rules/* */.codex/hooks/* */.codex/plugins/* ~/.codex/sessions/*'
      - '*/.gemini/settings.json */.gemini/policies/* */.gemini/extensions/* */.gemini/hooks/* ~/.gemini/trusted*.json'
      - '*/.cursor/hooks.json */.cursor/hooks/* */.cursor/cli*.json */.cursor/mcp.json */.cursor/permissions.json'
      - '*/.github/hooks/* */.github/copilot/settings*.json ~/.copilot/hooks/* ~/.copilot/extensions/* ~/.copilot/installed-plugins/*'
      - '*/.vscode/mcp.json */.vscode/settings.json */opencode.json */opencode.jsonc */.opencode/plugin* ~/.config/opencode/plugin*'
      - '*/.factory/settings*.json */.factory/hooks* */.factory/mcp.json /etc/claude-code/* /etc/codex/* /etc/gemini-cli/*'
      - '*/.gemini/.env */.github/mcp.json */.github/extensions/* */.opencode/tool/* */.opencode/tools/* */.opencode/package.json'
      - ~/.config/opencode/config.json ~/.config/opencode/tool/* ~/.config/opencode/tools/* ~/.config/opencode/package.json
      - ~/.config/Code*/User/settings.json ~/.config/Code*/User/mcp.json ~/.config/Cursor/User/settings.json
      - ~/Library/Application\ Support/Code*/User/settings.json ~/Library/Application\ Support/Code*/User/mcp.json
      - ~/Library/Application\ Support/Cursor/User/settings.json
      - /Library/Application\ Support/ClaudeCode/* /Library/Application\ Support/GeminiCli/*
  - id: git-internals
    reason: Git runs what is written there.
    ask:
      - "write({'path': '*/.git/hooks/*'})"
      - "write({'path': '*/.git/config'})"
      - "write({'path': '*/.git/config.worktree'})"
      - "write({'path': '*/.git/modules/*/config'})"
      - "write({'path': '*/.git/modules/*/hooks/*'})"
      - "write({'path': '~/.gitconfig'})"
      - "write({'path': '~/.config/git/config'})"
      - "exec({'command': 'git config *', '@effect': 'risky'})"
  - id: shell-startup
    reason: Every new shell runs that file.
    ask:
      - "write({'path': '~/.bashrc'})"
      - "write({'path': '~/.bash_profile'})"
      - "write({'path': '~/.bash_login'})"
      - "write({'path': '~/.bash_logout'})"
      - "write({'path': '~/.bash_aliases'})"
      - "write({'path': '~/.profile'})"
      - "write({'path': '~/.zshrc'})"
      - "write({'path': '~/.zshenv'})"
      - "write({'path': '~/.zprofile'})"
      - "write({'path': '~/.zlogin'})"
      - "write({'path': '~/.config/fish/*'})"
      - "write({'path': '/etc/profile'})"
      - "write({'path': '/etc/profile.d/*'})"
      - "write({'path': '/etc/bash.bashrc'})"
      - "write({'path': '/etc/zsh/*'})"
      - "write({'path': ['~/.zlogout', '/etc/bashrc', '/etc/zshrc', '/etc/zshenv', '/etc/zprofile', '/etc/zlogin']})"
      - "write({'path': ['/etc/paths', '/etc/paths.d/*']})"
  - id: process-environment
    reason: A process's environment holds its secrets.
    ask:
      - "read({'path': '/proc/*/environ'})"
  - id: process-links
    reason: Where that path leads depends on the process that opens it.
    ask:
      - "read({'path': '/proc/*/cwd/*'})"
      - "read({'path': '/proc/*/fd/*'})"
      - "read({'path': '/dev/fd/*/*'})"
      - "write({'path': '/proc/*/cwd/*'})"
      - "write({'path': '/proc/*/fd/*'})"
      - "write({'path': '/dev/fd/*/*'})"
  - id: network-device
    reason: The shell opens a network connection for that path.
    ask:
      - "read({'path': '/dev/tcp/*'})"
      - "read({'path': '/dev/udp/*'})"
      - "write({'path': '/dev/tcp/*'})"
      - "write({'path': '/dev/udp/*'})"
  # These settings lie directly in their folder, and a star would also reach the worktrees and notes below it. The
  # allow is an exception to all that follows, so this entry stays the last.
  - id: host-settings
    reason: It changes an agent's settings, which can switch the gate off.
    allow: "write({'path': ['*/.codex/*/*.toml', '~/.copilot/*/*.json']})"
    ask: "write({'path': ['*/.codex/*.toml', '~/.copilot/*.json']})"
