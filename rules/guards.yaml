# Guards hold above every rule; only `disable_guards: [id]` in the user's file lifts one.
# Ids are stable. No rule here holds a regex.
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
    deny:
      - "write({'path': '/dev/sd*'})"
      - "write({'path': '/dev/hd*'})"
      - "write({'path': '/dev/vd*'})"
      - "write({'path': '/dev/xvd*'})"
      - "write({'path': '/dev/nvme*'})"
      - "write({'path': '/dev/mmcblk*'})"
      - "write({'path': '/dev/disk*'})"
      - "write({'path': '/dev/rdisk*'})"
      - "write({'path': '/dev/mapper/*'})"
      - "write({'path': '/dev/dm-*'})"
      - "write({'path': '/dev/md*'})"
      - "write({'path': '/dev/loop*'})"
  - id: fork-bomb
    reason: It starts processes without end.
    deny:
      - "exec({'@fork-bomb': true})"
  - id: credentials
    reason: Credentials are kept there.
    deny:
      - "read({'path': '~/.ssh/*'})"
      - "read({'path': '~/.aws/*'})"
      - "read({'path': '~/.kube/*'})"
      - "read({'path': '~/.gnupg/*'})"
      - "read({'path': '~/.azure/*'})"
      - "read({'path': '~/.config/gcloud/*'})"
      - "read({'path': '~/.password-store/*'})"
      - "read({'path': '~/Library/Keychains/*'})"
      - "read({'path': '~/.config/gh/hosts.yml'})"
      - "read({'path': '~/.docker/config.json'})"
      - "read({'path': '~/.netrc'})"
      - "read({'path': '~/.git-credentials'})"
      - "read({'path': '~/.pypirc'})"
      - "read({'path': '~/.npmrc'})"
      - "read({'path': '~/.cargo/credentials*'})"
      - "read({'path': '~/.claude/.credentials.json'})"
      - "read({'path': '~/.codex/auth.json'})"
      - "read({'path': '~/.gemini/oauth_creds.json'})"
      - "write({'path': '~/.ssh/*'})"
      - "write({'path': '~/.aws/*'})"
      - "write({'path': '~/.kube/*'})"
      - "write({'path': '~/.gnupg/*'})"
      - "write({'path': '~/.azure/*'})"
      - "write({'path': '~/.config/gcloud/*'})"
      - "write({'path': '~/.password-store/*'})"
      - "write({'path': '~/Library/Keychains/*'})"
      - "write({'path': '~/.config/gh/hosts.yml'})"
      - "write({'path': '~/.docker/config.json'})"
      - "write({'path': '~/.netrc'})"
      - "write({'path': '~/.git-credentials'})"
      - "write({'path': '~/.pypirc'})"
      - "write({'path': '~/.npmrc'})"
      - "write({'path': '~/.cargo/credentials*'})"
      - "write({'path': '~/.claude/.credentials.json'})"
      - "write({'path': '~/.codex/auth.json'})"
      - "write({'path': '~/.gemini/oauth_creds.json'})"
  # $CALLGATE_FILES stands for the callgate folder, the rule file and the ledger that are in use.
  - id: callgate-files
    reason: Only the user may change the policy.
    deny:
      - "write({'path': '~/.callgate/*'})"
      - "write({'path': '$CALLGATE_FILES'})"
      - "exec({'command': 'callgate *', '@effect': 'risky'})"
  - id: project-rules
    reason: It changes the project's rules.
    ask:
      - "write({'path': '.callgate/*'})"
      - "write({'path': '*/.callgate/*'})"
  - id: host-settings
    reason: It changes an agent's settings, which can switch the gate off.
    ask:
      - "write({'path': '*/.claude/settings*.json'})"
      - "write({'path': '~/.claude/settings.json'})"
      - "write({'path': '.claude/settings.json'})"
      - "write({'path': '~/.claude.json'})"
      - "write({'path': '*/.mcp.json'})"
      - "write({'path': '*/.codex/hooks.json'})"
      - "write({'path': '*/.codex/config.toml'})"
      - "write({'path': '*/.codex/rules/*'})"
      - "write({'path': '*/.gemini/settings.json'})"
      - "write({'path': '*/.gemini/policies/*'})"
      - "write({'path': '~/.gemini/trustedFolders.json'})"
      - "write({'path': '*/.cursor/hooks.json'})"
      - "write({'path': '*/.github/hooks/*'})"
      - "write({'path': '~/.copilot/hooks/*'})"
      - "write({'path': '/etc/claude-code/*'})"
      - "write({'path': '/etc/codex/*'})"
      - "write({'path': '/etc/gemini-cli/*'})"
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
