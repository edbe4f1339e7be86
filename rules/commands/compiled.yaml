# Rust, Go, C and C++, Swift, Dart, Zig and Haskell.
_builds: &builds {does: builds, safe: --* -v -q, operands: input}
_cargo: &cargo
  does: builds
  safe: --* -p|--package= -F|--features= -r|--release -j= -q -v -i= -e= -d -D= -W= -A= -E= --bins --test= --no-run --no-deps
  task: --bin= --example=
  loads: --manifest-path=
  spelled: --config=
  operands: input
_go: &go
  does: builds
  safe: --* -v -x -n -a -c -p= -run= -skip= -bench= -tags= -count= -timeout= -race -cover -ldflags= -gcflags=
  known: -overlay= -ldflags=*extld* -modfile=
  spelled: -exec= -toolexec= -vettool=
  writes: -o= -coverprofile= -cpuprofile= -memprofile=
  operands: input

cargo: {safe: +stable +nightly +beta --offline --locked --frozen -q|--quiet -v, known: -Z=, spelled: --config=, chdir: -C=, about: --version -V --help --list}
cargo (build|b, check|c, test|t, run|r, clippy, bench, doc|d, fmt, fix, tree, metadata, fetch, package, update, remove|rm, generate-lockfile):
  *cargo
cargo (nextest run, nextest list, llvm-cov, tarpaulin, audit, deny check, machete, udeps, expand, insta test, miri test, fuzz run, fuzz build, semver-checks, hack check): *cargo
cargo clean: {<<: *cargo, known: --target-dir=}
# It empties the folder first.
cargo vendor: {<<: *cargo, recursive: always, operands: write, traits: [removes]}
cargo (xtask, make): {does: builds, operands: task input, offer: task, traits: [loads-project]}
cargo (version, locate-project, pkgid): {safe: --workspace, operands: text}
cargo (search, info): {does: queries, safe: --limit=, operands: text}
cargo add: installs
cargo (publish, release, owner): {does: releases, rehearses: --dry-run}
cargo yank: releases
cargo (install, binstall, uninstall, login): administers
rustc: {<<: *builds, safe: --* -O -g --edition=, known: -C= -Z= -L=, writes: -o=, about: --version -V -vV}
rustfmt, wasm-pack (build, test), trunk (build, serve), mdbook (build, test): {<<: *builds, loads: --config-path=}
rustup: {about: --version -V}
rustup (show, which, toolchain list, target list, component list): {safe: --installed, operands: text}
rustup (update, default, install, self, toolchain install, toolchain uninstall): administers
rustup (target, component) add: installs
rustup run: {effect: ordinary, operands: other command}

go: {style: words, chdir: -C=}
go (version, doc, help): {safe: -m -all -short -src -u -c, operands: text}
go env: {effect: read-only, safe: -json, adds: {administers: -w -u}, operands: text}
go list: {safe: -m -f= -json=? -deps -test -e -versions -tags=, operands: text, known_operands: '*@*'}
go (build, test, vet, generate, fmt, fix, tool cover, work sync), go mod (tidy, download, why, graph, verify, vendor): *go
go clean: {<<: *go, adds: {administers: -modcache -i}}
go run: {<<: *go, adds: {installs: '*@* *.*/*'}, safe_operands: ./* *.go, offer: task, operands: task input}
go get: installs
go install: {does: administers, effect: ordinary}
gofmt, goimports, gofumpt:
  style: words
  safe: -l -d -s -e -w
  operands: read
  when: {-w: {operands: edit}}
golangci-lint (run, fmt), staticcheck, govulncheck, gotestsum, mockgen, buf (lint, build, generate, format): {<<: *builds, safe: --* -v -E= -D=, loads: -c|--config=}

gcc, g++, cc, c++, clang, clang++, gfortran:
  does: builds
  safe: -c -S -E -g=? -O=? -W=? -w -D= -U= -I= -L= -l= -m=? -f=? -M=? -std= -pthread -shared -static -pedantic -pipe -x= -v
  known: -f=?plugin*,use-ld*,*=/* -W=?[lap]?[-/@]* -wrapper= -specs= -B= -Xclang= -Xlinker=
  writes: -o=
  known_operands: '@*'
  about: --version -v -dumpversion -dumpmachine
  operands: input
clang-format, clang-tidy, cppcheck: {<<: *builds, safe: --* -i -n -p=}
cmake:
  <<: *builds
  safe: --* -S= -B= -G= -D= -j=? --build= --config=
  task: --target|-t=
  known: -E -P= -C= -D=*COMPILER*,*LAUNCHER*,*PROGRAM*,*INCLUDE*,*TOOLCHAIN*
  adds: {administers: '--install= --target|-t=install', destroys: rm remove remove_directory}
ctest: {<<: *builds, safe: --* -j=? -R= -E= -L= -C= -V -VV -N, known: -S= --build-and-test}
ninja: {does: builds, safe: -j= -k= -v -n, chdir: -C=, adds: {administers: install}, operands: task, offer: task}
meson (setup, compile, test), conan (install, build), autoreconf: {<<: *builds, safe: --* -C= -D= -i -f -v}
meson install, vcpkg integrate: administers
conan upload: releases
gdb, lldb, expect, tclsh: {effect: risky, traits: [interactive]}

swift (build, test, run, format, package resolve, package update, package clean), swiftlint, swiftformat, xcodegen, pod install, tuist generate:
  <<: *builds
  safe: --* -v -c|--configuration=
swiftc: {<<: *builds, style: words, safe: -O -g -typecheck -parse, writes: -o=}
xcodebuild:
  <<: *builds
  style: words
  safe: --* -scheme= -project= -workspace= -configuration= -destination= -sdk= -target=
  adds: {releases: -exportArchive, administers: -license -runFirstLaunch install}
  about: -version -showsdks
simctl (list, listapps): {safe: -j|--json, operands: text}
simctl (erase, delete): destroys
(dart, flutter) (test, analyze, format, build, run, fix, compile, clean, gen-l10n, pub get, pub upgrade): {<<: *builds, safe: --* -d= -t= -v}
(dart, flutter) pub add: installs
(dart, flutter) pub publish, (cabal, stack) upload: {does: releases, rehearses: -n|--dry-run}
(dart, flutter) pub global, flutter (upgrade, channel): administers
adb: {safe: -s= -d -e -t=, about: version}
adb (uninstall, root, reboot), fastboot: administers
adb (shell, exec-out): {does: unknown, effect: risky, place: device, style: posix, known: -t -T -n -x, operands: line}
pm (clear, uninstall): destroys
zig (build, test, fmt, run), (cabal, stack) (build, test, run), dune (build, test, runtest, fmt): *builds
