# Task runners, environments, and checkers for any language.
_builds: &builds {does: builds, safe: --* -v -q, operands: input}
_task: &task {does: builds, operands: task, offer: task}

make|gmake:
  <<: *task
  safe: -j|--jobs=? -k|--keep-going -s|--silent -B|--always-make -w --no-print-directory
  rehearses: -n|--dry-run|--just-print
  chdir: -C|--directory=
  code: --eval|-E=
  spelled: -f|--file|--makefile=
  adds: {administers: install uninstall}
  about: --version
just: {<<: *task, safe: -l|--list --summary -q -v, rehearses: -n|--dry-run, loads: -f|--justfile=, runs: -c|--command=}
task: {<<: *task, safe: -l|--list -a|--list-all -s -v -p -f|--force, rehearses: -n|--dry, chdir: -d|--dir=, loads: -t|--taskfile=}
mage, invoke|inv, poe, doit, moon run, earthly, devbox run: {<<: *task, safe: -l|--list -v, traits: [loads-project]}
(bazel, bazelisk, buck2, pants) (build, test, query, cquery, coverage, clean, lint, fmt): {<<: *builds, safe: --* -c= -k --config=}
(bazel, bazelisk, buck2) run: {<<: *task, safe: --* -c= --config=, operands: task input}

mise: {about: --version -V --help version, chdir: -C|--cd=, offer: task}
mise run|r: {<<: *task, safe: -f|--force -q|--quiet -j|--jobs= --*, chdir: -C|--cd=, operands: task input}
mise exec|x:
  does: builds
  runs: -c|--command=
  chdir: -C|--cd=
  adds: {installs: '*'}
  operands: text
  traits: [command-after-dashes, launches]
mise install|i: {does: installs, operands: text, when: {'#0': {does: builds}}}
mise (ls|list, current, where, which, tasks, tasks ls, tasks info, doctor, outdated, registry, ls-remote, plugins ls): {<<: *builds, safe: --* -a -l -J}
mise tasks (run, add, edit): {offer: task}
mise use|u: {does: installs, adds: {administers: -g|--global}}
mise (trust, self-update, implode, uninstall, prune), asdf (install, global, plugin add), direnv allow: administers
mise env|e: exposes
nix develop: {does: builds, safe: -c|--command --impure -L, known_operands: '*:*', operands: input, when: {-c: {operands: command}}, traits: [launches]}
nix (build, fmt, eval, flake check, flake show, flake metadata, flake lock), nix-build, nix-instantiate:
  <<: *builds
  safe: --* -L -A= --extra-experimental-features= --accept-flake-config
  known: --expr|-E= --apply=
  adds: {installs: '*:* nixpkgs#*'}
nix (run, shell), nix flake update: {does: installs, offer: exact}
nix (profile, store gc, store delete, upgrade-nix): administers
nix-shell: {effect: risky, runs: --run|--command=}

shellcheck, shfmt, bats, shellspec, rumdl, actionlint, markdownlint, markdownlint-cli2, typos, taplo, dprint, stylua, luacheck, vale, cspell, nixfmt, statix, treefmt:
  <<: *builds
  safe: --* -x -s= -S= -e= -f= -d -w -l -i=
  adds: {installs: upgrade add}
gitleaks: {<<: *builds, safe: --* --redact=?, adds: {exposes: '-v|--verbose -r|--report-path=-,/dev/*'}}
semgrep, trivy (fs, config), lefthook run, lint-staged, protoc: {<<: *builds, adds: {shares: ci login publish}}
