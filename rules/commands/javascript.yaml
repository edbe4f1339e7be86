# JavaScript and TypeScript.
_builds: &builds {does: builds, safe: --* -v -q, operands: input}
_task: &task {does: builds, workspace: -F|--filter=, safe: --* -r|--recursive -s|--silent -t= -u --run --if-present, operands: task input, offer: task, tasks_in: package.json}
_add: &add
  does: installs
  safe: -D|--save-dev|--dev -d -E|--save-exact|--exact -O -P|--prod --frozen-lockfile --immutable --prefer-offline --offline --ignore-scripts --*
  adds: {administers: -g|--global --location=global}
  operands: text
  when: {'#0': {does: builds}}
_remove: &remove {does: builds, safe: -D --*, adds: {administers: -g|--global}, operands: text}
_registry: &registry {does: queries, operands: text, known_operands: '*:* [!@]*/*'}

node|nodejs, tsx, ts-node, vite-node:
  does: builds
  safe: --test --watch -c|--check --no-warnings --enable-source-maps --experimental-strip-types --experimental-vm-modules --env-file= --*
  code: -e|--eval= -p|--print= -r|--require= --import= --loader=
  about: --version -v
  operands: script
  task: --run=
  tasks_in: package.json
  when: {--test --run: {does: builds, operands: input}}
  traits: [interactive]

npm:
  safe: --json --depth= -a|--all -g|--global -s|--silent --long -p|--parseable --omit= --workspaces|-ws --if-present
  workspace: -w|--workspace=
  known: --registry= --userconfig=
  spelled: --script-shell= --node-options=
  chdir: --prefix|-C=
  about: --version -v --help
  traits: [shares-flags, abbreviates]
npm (ls|list|ll|la, explain|why, root, prefix, query, pkg get, fund): {<<: *registry, does: reads}
npm (outdated, view|info|show|v, whoami, search, ping, owner ls, dist-tag ls): *registry
npm audit: {does: queries, safe: --audit-level= --production, operands: none}
npm audit fix: installs
npm (test|t|tst, start, stop, restart): {<<: *task, operands: input, offer: prefix}
npm (ci|clean-install|ic, pack, prune, dedupe, rebuild): *remove
npm install|i|add|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall, npm update|up|upgrade|udpate, npm install-test|it: *add
npm uninstall|remove|rm|un|r|unlink: *remove
npm run|run-script|rum|urn: *task
npm (version, init|create|innit, pkg set, pkg delete, cache clean): {offer: task}
npm link|ln, npm (login|adduser, logout, set), npm config (set, delete, edit), (pnpm, yarn) (login, config set), corepack (enable, disable, install): administers
corepack: {about: --version -v --help, operands: command, traits: [flags-after-dashes]}
corepack (use, up, prepare, pack, hydrate, cache): {does: installs, offer: exact}
npm publish: {does: releases, rehearses: --dry-run}
npm (deprecate, dist-tag, access, owner add, owner rm, team): releases
npm unpublish: destroys
npm token: exposes
npm config|c: {effect: risky}
npx, npm exec|x, bunx, bun x:
  does: builds
  safe: --no --no-install -q|--quiet --silent --bun --offline --prefer-offline -w|--workspace=
  adds: {installs: -y|--yes -p|--package=}
  runs: -c|--call=
  operands: command
  traits: [launches, fetches]
pnpx, (pnpm, yarn) dlx: {does: installs, known: -s|--silent -p|--package=, operands: command}
(pnpm, yarn) exec: {does: builds, safe: -r|--recursive, known: -c|--shell-mode, operands: command, traits: [launches]}

pnpm:
  <<: *task
  safe: --* -r|--recursive -w|--workspace-root -s|--silent --parallel --run
  chdir: -C|--dir=
  about: --version -v --help
  traits: [runs-tasks, launches, shares-flags]
yarn: {<<: *task, chdir: --cwd=, about: --version -v, traits: [runs-tasks, launches, loads-project]}
pnpm (list|ls|ll, why, root, bin, licenses list): {safe: --json --depth= -r|--recursive --long -P -D -g, operands: text}
(pnpm, yarn) (outdated, audit, view, info, whoami): {<<: *registry, safe: --json --long}
yarn (list, why, workspaces list), bun pm ls: {safe: --all --json --depth= --pattern=, operands: text}
(pnpm, yarn) test|t: {<<: *task, operands: input, offer: prefix}
bun (test, build): {does: builds, safe: --* -t= -u, operands: input}
(pnpm, yarn, bun) (install|i, add|a, update|up), (pnpm, yarn) upgrade, pnpm install-test|it: *add
(pnpm, yarn, bun) (remove|rm|uninstall|un|uni, dedupe, pack, rebuild|rb, prune): *remove
(pnpm, yarn) run|run-script: *task
(pnpm, yarn, bun, deno) publish, yarn npm (publish, tag): {does: releases, rehearses: --dry-run}
(pnpm, yarn, bun) (create, init), yarn (set, plugin, upgrade-interactive, import, policies), pnpm (patch, import), (yarn, bun) patch: installs
yarn global, pnpm (setup, env, self-update), (pnpm, yarn, bun) (link|ln, unlink|dislink), (pnpm, yarn) (logout, adduser), pnpm runtime, (bun, deno) upgrade: administers
yarn workspace: {does: builds, operands: text command, traits: [launches, enters-workspace]}
yarn (autoclean, unplug, stage, patch-commit, team, access), pnpm (patch-commit, patch-remove, server, cache, pkg, set-script, edit, profile, star, unstar), bun feedback:
  offer: exact
yarn (workspaces, node, npm, config, cache, version, owner, tag), pnpm (config|c, get, set, store, version, token, recursive|m, approve-builds), bun (pm, exec, repl):
  offer: exact
pnpm (unpublish, deprecate, dist-tag, owner, access, team): releases
bun, bun run:
  <<: *task
  safe: -b|--bun --watch --hot --silent --if-present --env-file= --*
  code: -e|--eval= -p|--print= -r|--preload=
  chdir: --cwd=
  about: --version
  traits: [runs-tasks, launches, interactive]
  when: {'#1 #2 #3 #4 #5 #6': {does: builds}}
deno: {about: --version -V --help}
deno (test, check, lint, fmt, bench, compile, doc): {<<: *builds, safe: --* -A|--allow-all -q}
deno run: {does: builds, safe: -A|--allow-all --allow-net=? --allow-read=? --allow-write=? --allow-env=? --watch, operands: script}
deno task: {<<: *task, tasks_in: deno.json}
run-s, run-p, npm-run-all: {does: builds, safe: -s -p -l -c -n --serial --parallel --silent --print-label --continue-on-error, operands: task, offer: task, tasks_in: package.json}
concurrently: {effect: ordinary, known: -k|--kill-others -n|--names= -c|--prefix-colors= -r|--raw, operands: line, traits: [many-lines]}
(nx, lerna) exec: {effect: ordinary, known: --scope= --stream --parallel --projects=, operands: command}
deno (install, add): *add
deno (eval, repl): {effect: risky, traits: [evaluates]}
nvm (install, uninstall, alias), fnm (install, default), volta install: administers

tsc, vue-tsc, tsgo: {<<: *builds, safe: --* -b -w -v, loads: -p|--project=}
eslint, stylelint, oxlint, standard, xo: {<<: *builds, safe: --* -f|--format= --ext=, loads: -c|--config= --rulesdir=, writes: -o|--output-file=}
prettier: {<<: *builds, safe: --* -c -w -l -u, loads: --config=}
jest, vitest, mocha, ava, tap, jasmine, karma:
  <<: *builds
  safe: --* -t|--testNamePattern= -g|--grep= -u -i -w -b --run --runInBand --runTestsByPath
  loads: -c|--config=
playwright (test, show-report), cypress run: {<<: *builds, safe: --* -g|--grep= -j= -x -u, loads: -c|--config=}
playwright (install, install-deps): {does: installs, adds: {administers: --with-deps}}
vite, esbuild, rollup, tsup, swc, babel, parcel, tailwindcss, sass, postcss, typedoc, knip, madge, depcheck, svelte-check, graphql-codegen:
  <<: *builds
  safe: --* -w -i= -o= -d= -m=
  loads: -c|--config=
webpack: {<<: *builds, loads: -c|--config=, traits: [loads-project]}
biome (check, lint, format, ci), (next, nuxt, nuxi, astro, remix, gatsby, docusaurus, storybook, vitepress, nest) (build, dev, start, lint, check, preview):
  <<: *builds
  safe: --* -p=
ng (build, test, lint, serve, e2e), react-scripts (build, test, start), expo (start, export, prebuild, lint), svelte-kit sync: *builds
nyc, c8: {does: builds, safe: --reporter= --all, operands: command, traits: [launches]}
turbo, turbo run, nx, nx (run, run-many, affected), lerna run, gulp, grunt:
  does: builds
  safe: --* -p=
  task: -t|--target|--targets=
  workspace: -F|--filter= --scope=
  tasks_in: package.json
  adds: {installs: add migrate generate g init, administers: login link connect}
  operands: task
  offer: task
  traits: [loads-project, every-workspace]
