# callgate's policy. Try calls against it with `callgate`, and check it with `callgate doctor`.
# Read-only commands are allowed, and `rm -rf`, `sudo` and credential folders are denied, without any rule here.

# strict asks about everything, normal asks where no rule matches, and permissive allows there.
# mode: normal

# The `coding` preset lets agents edit, build, test and commit inside the project. `callgate preset coding` shows its rules.
# use: [coding]

# Your own rules. They are tried in order, and the first match wins.
rules:
  # - deny: git push --force
  #   reason: Use --force-with-lease.
  # - deny: read(secrets/)
  # - ask: [docker, write(migrations/)]
  # - allow: cargo test *
  # - allow: http(docs.rs)

# Saved approvals land here. They only allow what nothing above matches.
grants:

# Calls with the verdict that each must get.
tests:
  # - deny: git push origin main -f
