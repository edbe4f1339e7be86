# Interpreters, build tools and package managers. Tests and builds run the project's code, so they are not read-only.
python|python3|python3.9|python3.10|python3.11|python3.12|python3.13|python3.14|py, pypy3:
  effect: ordinary
  known: -m -u -B -I -E -O -s -S -q -v -i -W= -X=
  code: -c=
  about: --version -V
  operands: script
  when: {-m: {operands: command}}
  traits: [interactive]
node|nodejs, tsx, ts-node:
  effect: ordinary
  known: --test --watch -c|--check --no-warnings --enable-source-maps --experimental-strip-types --env-file=
  code: -e|--eval= -p|--print= -r|--require= --import= --loader=
  about: --version -v
  operands: script
  traits: [interactive]
ruby, php, lua, Rscript, julia: {effect: ordinary, known: -w -l, code: -e= -r=, about: --version -v, operands: script, traits: [interactive]}
perl:
  effect: ordinary
  known: -w -n -p -a -l -c -0=? -i=? -I= -F=
  code: -e= -E= -M=
  about: --version -v
  operands: script
  when: {-i: {operands: edit}}
  traits: [interactive]
irb, ipython, gdb, lldb, expect, tclsh: {effect: risky, traits: [interactive]}
claude, codex, gemini, aider, opencode: {effect: risky, about: --version}

make|gmake:
  known: -j|--jobs=? -k -s|--silent -n|--dry-run -B --no-print-directory
  chdir: -C|--directory=
  code: --eval|-E=
  spelled: -f|--file|--makefile=
  about: --version
  offer: task
just, task, rake, tox, nox, gradle, mvn, sbt, bazel, mix, turbo, nx: {offer: task}
cmake, ctest, ninja, meson, gcc, g++, cc, clang, clang++, rustc, javac, swiftc: {about: --version}
java: {effect: ordinary, style: words, known: -jar -cp|-classpath=, about: -version --version, operands: script}
dotnet, swift, composer, bundle, gem, rustup, flutter: {about: --version, offer: task}

cargo: {known: +stable +nightly +beta --offline --locked --frozen -q|--quiet -v -Z=, spelled: --config=, chdir: -C=, about: --version -V --help}
cargo build|b, cargo check|c, cargo test|t, cargo run|r, cargo clippy, cargo bench, cargo doc|d, cargo fmt, cargo tree, cargo metadata:
  known: -p|--package= -F|--features= -r|--release --manifest-path= --target= --bin= --test=
  spelled: --config=
cargo version, cargo search, cargo info, cargo locate-project, cargo pkgid: {safe: --limit= --workspace, operands: text}
cargo publish, cargo yank, cargo owner, cargo login, cargo install, cargo uninstall: {effect: risky}
rustup show, rustup which, rustup toolchain list: {operands: text}
rustup run: {effect: ordinary, operands: other command}

go: {style: words, chdir: -C=}
go version, go doc: {safe: -m -all -short -src -u -c, operands: text}
go env: {effect: read-only, safe: -json, risky: -w -u, operands: text}
go list: {safe: -m -f= -json=? -deps -test -e -versions -tags=, operands: text, known_operands: '*@*'}
go build, go test, go vet, go generate, go fmt, go get, go clean:
  known: -run= -tags= -count= -timeout= -bench= -v -race -cover -ldflags=
  spelled: -exec= -toolexec= -vettool=
  writes: -coverprofile=
go run: {style: words, known: -tags= -race -ldflags=, spelled: -exec= -toolexec=, offer: task}
go install: {offer: task}
go mod tidy, go mod download, go mod why, go mod graph, go tool cover, go work sync: {}
gofmt, goimports, gofumpt:
  style: words
  safe: -l -d -s -e -w
  operands: read
  when: {-w: {operands: edit, offer: prefix}}
golangci-lint: {about: --version}
golangci-lint run, golangci-lint fmt: {}

npm:
  safe: --json --depth= -a|--all -g|--global -s|--silent --long -p|--parseable --omit=
  known: -w|--workspace= --workspaces|-ws --registry= --if-present
  spelled: --script-shell= --node-options=
  chdir: --prefix|-C=
  about: --version -v
  traits: [shares-flags]
npm ls|list|ll, npm outdated, npm view|info|show|v, npm explain|why, npm root, npm prefix, npm whoami, npm search, npm owner ls:
  operands: text
  known_operands: '*:* [!@]*/*'
npm test|t|tst, npm install|i|add, npm ci, npm start, npm uninstall|remove|rm|un, npm update|up, npm audit, npm pack, npm version, npm init: {}
npm run|run-script: {offer: task}
npm publish|pub|publ|publi|publis, npm unpublish, npm deprecate, npm login|adduser, npm token, npm dist-tag, npm access, npm config|c, npm owner add, npm owner rm: {effect: risky}
npx, npm exec|x, bunx, bun x, pnpx, pnpm dlx, pnpm exec, yarn dlx, yarn exec:
  effect: ordinary
  known: -y|--yes --no --no-install -q|--quiet --silent --bun --offline --prefer-offline -p|--package= -w|--workspace=
  runs: -c|--call=
  operands: command
pnpm: {known: -F|--filter= -r|--recursive -w|--workspace-root -s|--silent --parallel, chdir: -C|--dir=, about: --version -v, offer: task}
pnpm list|ls, pnpm why, pnpm outdated, pnpm root: {safe: --json --depth= -r|--recursive --long -P -D, operands: text}
pnpm test|t, pnpm install|i, pnpm add, pnpm remove|rm, yarn test, yarn install, yarn add, yarn remove, bun test, bun install|i, bun add|a, bun remove|rm: {}
pnpm run, yarn run: {known: -F|--filter= -r|--recursive -s|--silent --if-present, offer: task}
pnpm publish, yarn publish, yarn npm publish, bun publish, deno publish, twine upload, poetry publish, uv publish, gem push: {effect: risky}
yarn: {known: -s|--silent, chdir: --cwd=, offer: task}
yarn workspace: {effect: ordinary, operands: other, offer: exact}
bun, bun run:
  known: -F|--filter= -b|--bun --watch --hot --silent --if-present --env-file=
  code: -e|--eval= -p|--print= -r|--preload=
  chdir: --cwd=
  about: --version
  operands: script
  effect: ordinary
bun pm ls: {safe: --all, operands: none}
deno: {about: --version}
deno run, deno task: {known: -A|--allow-all --allow-net=? --allow-read=? --allow-write=? --allow-env=?, offer: task}
deno eval: {effect: risky}
tsc, eslint, prettier, biome, vitest, jest, mocha, pytest|py.test, mypy, pyright, black, isort, flake8, pylint, shellcheck, rspec, phpunit: {offer: prefix}
ruff: {about: --version}
ruff check, ruff format, playwright test, pre-commit run: {}

pip|pip3: {about: --version -V}
pip list, pip show, pip freeze, pip check, uv pip list, uv pip show, uv pip freeze, uv pip tree:
  safe: -v|--verbose -f|--files --format= -o|--outdated -e|--editable --user
  operands: text
pip install, pip uninstall, uv pip install, uv pip uninstall:
  known: -e|--editable= -U|--upgrade -q|--quiet -y|--yes
  reads: -r|--requirement=
  risky: -i|--index-url= --extra-index-url= --break-system-packages
uv: {known: -q|--quiet --offline --no-cache --project=, chdir: --directory=, about: --version -V}
uv sync, uv add, uv remove, uv lock, uv venv, uv build: {}
uv run, uvx, uv tool run, pipx run:
  effect: ordinary
  known:
    - --with= --from= --spec= --extra= --all-extras --group= --all-groups --dev --no-dev --no-sync --frozen --locked --isolated --active
    - -p|--python= --package= --project= --no-project --env-file= -m|--module -s|--script -q|--quiet --offline --with-requirements=
  chdir: --directory=
  operands: command
