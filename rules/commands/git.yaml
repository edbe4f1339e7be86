_diff: &diff >-
  -p|-u|--patch -s|--no-patch -U|--unified=? --raw --stat=? --numstat --shortstat --dirstat=? --summary --compact-summary
  --name-only --name-status --color=? --no-color --color-words=? --color-moved=? --word-diff=? --word-diff-regex= --check
  -M|--find-renames=? -C|--find-copies=? -B=? --no-renames --diff-filter= -S= -G= --pickaxe-regex --pickaxe-all -R --relative=?
  -a|--text -w|--ignore-all-space -b|--ignore-space-change --ignore-space-at-eol --ignore-blank-lines --ignore-cr-at-eol
  -W|--function-context --exit-code --quiet --no-ext-diff --no-textconv --minimal --patience --histogram --diff-algorithm=
  --full-index --binary --abbrev=? --no-prefix --src-prefix= --dst-prefix= --submodule=? --ignore-submodules=? -z --stat-width=
  --patch-with-stat --inter-hunk-context=
_log: &log >-
  -# -n|--max-count= --skip= --since= --after= --until= --before= --author= --committer= --grep= --all-match --invert-grep
  -i|--regexp-ignore-case -E|--extended-regexp -F|--fixed-strings -P --merges --no-merges --first-parent --not --all --branches=?
  --tags=? --remotes=? --glob= --exclude= --cherry --cherry-pick --cherry-mark --left-right --left-only --right-only --boundary
  -g|--walk-reflogs --reflog --simplify-by-decoration --full-history --ancestry-path=? --date-order --author-date-order --topo-order
  --reverse --no-walk=? --pretty=? --format=? --oneline --abbrev-commit --no-abbrev-commit --no-abbrev --date= --relative-date
  --parents --children --graph --decorate=? --no-decorate --source --follow --count --objects --notes=? --no-notes -m -c --cc -r -t
  --root --max-parents=? --min-parents=? --show-signature --mailmap --merge --diff-merges= --no-commit-id
# Those of the settings that `git config` may set which people pass with -c, and an editor that edits nothing.
_harmless_settings: &harmless_settings
  -c=user.name=*,user.email=*,init.default[Bb]ranch=*,pull.rebase=*,pull.ff=*,color.*,advice.*,core.autocrlf=*,core.quote[Pp]ath=*,core.file[Mm]ode=*,core.longpaths=*,commit.gpg[Ss]ign=*,tag.gpg[Ss]ign=*,rebase.auto*,rerere.*,merge.conflict[Ss]tyle=*,diff.algorithm=*,status.*,core.editor=true,core.pager=cat,sequence.editor=true
_refs: &refs --contains=? --no-contains=? --merged=? --no-merged=? --points-at= --sort= --format= --color=? --no-color --column=? -i

git:
  decor: [--no-pager|-P --no-optional-locks --literal-pathspecs --no-replace-objects, *harmless_settings]
  safe: *harmless_settings
  chdir: -C=
  known: --git-dir= --work-tree= --namespace= --bare -p|--paginate
  spelled: -c= --config-env= --exec-path=?
  about: --version -v --help
  traits: [git]
git version, git count-objects, git cherry, git verify-pack: {safe: -v -H, operands: text}
git status:
  safe: -s|--short -b|--branch --porcelain=? --long -v -u|--untracked-files=? --ignored=? --ignore-submodules=? -z --show-stash --ahead-behind --no-renames
  operands: text
git diff, git diff-tree, git diff-index, git diff-files, git range-diff:
  safe: [*diff, --cached --staged --merge-base --no-index --no-commit-id -r --root --cc --ours --theirs --base]
  known: --ext-diff --textconv
  writes: --output=
  operands: name
  when: {--name-only: {lists: names}}
  traits: [skips-ignored]
git log, git show, git whatchanged, git rev-list, git stash list, git stash show, git reflog show:
  safe: [*diff, *log, --include-untracked]
  known: --ext-diff --textconv
  # The value is `range:file`.
  names: -L=
  writes: --output=
  operands: name
git reflog: {effect: read-only, safe: *log, operands: name, risky_operands: write, adds: {destroys: expire delete drop}}
git shortlog: {safe: -s|--summary -n|--numbered -e|--email -c --all --no-merges --since= --until= --author= --format=? -#, operands: name}
git blame, git annotate:
  safe: -L= -l -s -e -w -n -f -t -p|--porcelain --line-porcelain -M=? -C=? --date= --since= --root
  reads: --contents= --ignore-revs-file=
  operands: name
git grep:
  effect: read-only
  safe:
    - -n|--line-number -i|--ignore-case -I -w -v -h -H -E|--extended-regexp -F|--fixed-strings -P|--perl-regexp -c|--count -o -q -z -a
    - -l|--name-only|--files-with-matches -L -A= -B= -C= -# -p -W --cached --untracked --heading --break --color=? --full-name
    - --and --or --not --all-match --max-depth= -m|--max-count=
  instead: -e= -f=
  reads: -f=
  risky: -O|--open-files-in-pager=?
  unhides: --no-index --no-exclude-standard
  operands: text name
  recursive: always
  traits: [searches, searches-work-tree, skips-ignored]
  when: {-l -L: {lists: names, traits: [summarises]}, -c -q: {traits: [summarises]}}
git ls-files:
  safe: -c|--cached -d|--deleted -m|--modified -s|--stage -u|--unmerged -z -t -v --exclude-standard -x|--exclude= --error-unmatch --full-name --directory --eol
  operands: text
  known_operands: ..* /* :*
  unhides: -o|--others -i|--ignored
  traits: [skips-ignored]
  lists: names
  when: {-s -u -t -v --eol: {lists: text}}
git ls-tree: {safe: -r -d -t -l|--long -z --name-only --name-status --full-name --full-tree --abbrev=? --format=, operands: text}
git cat-file: {safe: -p -t -s -e --batch-check=? --batch-all-objects, operands: name}
git rev-parse:
  safe:
    - --abbrev-ref=? --short=? --verify -q|--quiet --symbolic --symbolic-full-name --show-toplevel --show-prefix --show-cdup --git-dir
    - --git-common-dir --absolute-git-dir --git-path= --is-inside-work-tree --is-inside-git-dir --is-bare-repository --all
    - --is-shallow-repository --show-object-format=? --show-superproject-working-tree --path-format=
  operands: text
  prints: revision
git describe, git name-rev: {safe: --tags --all --always --long --abbrev=? --dirty=? --exact-match --contains --match= --first-parent --name-only, operands: text}
git merge-base: {safe: -a|--all --is-ancestor --fork-point --octopus --independent, operands: text, prints: number}
git for-each-ref: {safe: [*refs, --count=], operands: text}
git show-ref: {safe: --heads --branches --tags --head --verify -q|--quiet -d -s|--hash=?, operands: text}
git check-ignore, git check-attr, git check-ref-format: {safe: -v|--verbose -q -n -a|--all --no-index --branch, operands: text}
git symbolic-ref: {safe: --short -q|--quiet, operands: text other, traits: [moves-head]}
git hash-object: {safe: -t= --stdin --no-filters, known: -w, operands: read}
git fsck: {safe: --full --strict --unreachable --dangling --no-dangling --no-reflogs --connectivity-only --no-progress, operands: text}
git ls-remote:
  effect: read-only
  safe: -h|--heads -b|--branches -t|--tags --refs --symref -q --exit-code --get-url --sort=
  risky: --upload-pack|--exec=
  known_operands: '*:*'
  operands: text
git (show-branch, verify-commit, verify-tag, merge-tree, var, check-mailmap): {safe: -a --name-only, operands: text, known: -l}
git branch:
  effect: read-only
  safe: [*refs, -l|--list -a|--all -r|--remotes -v|--verbose --show-current --abbrev=? --no-abbrev -q]
  known: --edit-description
  adds:
    commits: -m|--move -c|--copy -u|--set-upstream-to= --unset-upstream -t|--track=? --no-track -d|--delete *
    destroys: -D -f|--force -M -C
  means: {-D: --delete --force}
  operands: text
  when:
    -l --contains --no-contains --merged --no-merged --points-at: {effect: read-only}
    -d: {does: commits, effect: risky}
    -m -M: {does: commits, moves_head: true}
  offer: prefix
git tag:
  effect: read-only
  safe: [*refs, -l|--list -n=?]
  known: -v|--verify
  reads: -F|--file=
  adds: {commits: -a|--annotate -s|--sign -m|--message= *}
  risky: -d|--delete -f|--force
  operands: text
  traits: [tags]
  when: {-l --contains --no-contains --merged --no-merged --points-at: {effect: read-only}}
  offer: prefix
git config:
  does: commits
  safe:
    - --get --get-all --get-regexp -l|--list --global --local --system --worktree --show-origin --show-scope --name-only --bool --int
    - --type= -z --default= --add --unset --unset-all --replace-all
  risky: -e|--edit --rename-section
  known: --remove-section
  reads: -f|--file=
  # Any other setting may name a program that Git will run, or where it sends things.
  safe_operands: &plain_settings >-
    user.name user.email user.signingkey init.defaultbranch pull.rebase pull.ff push.autosetupremote fetch.prune color.* advice.*
    core.autocrlf core.eol core.filemode core.ignorecase core.longpaths core.quotepath core.sparsecheckout commit.gpgsign
    tag.gpgsign rebase.auto* rerere.* branch.*.rebase branch.*.description merge.conflictstyle merge.ff diff.algorithm log.* status.*
  operands: key text
  when:
    --global --system: {does: administers, effect: ordinary}
    -f: {does: unknown, writes: -f}
    '#1': {does: reads, effect: read-only, writes: none}
    --unset --unset-all --remove-section: {does: unknown, effect: ordinary}
    --get --get-all --get-regexp -l: {effect: read-only, writes: none}
  offer: task
git config set: {does: commits, safe: --local --worktree, adds: {administers: --global --system}, safe_operands: *plain_settings, operands: key text, offer: task}
git config (edit, rename-section): {effect: risky}
git config (get, list): {safe: --global --local --system --all --show-origin --show-scope, operands: text}
git remote: {safe: -v|--verbose, operands: none, offer: task}
git remote (get-url, show): {safe: --push --all -n, operands: text, known_operands: '*:*'}
git remote (remove|rm, set-url): {effect: risky}
git remote (update, prune): {does: commits, safe: -p|--prune -n, operands: remote}
git worktree list: {safe: --porcelain -v -z, operands: none}
git worktree add: {does: commits, safe: -b= -d|--detach -q --no-checkout --track, risky: -f|--force -B=, operands: write text, traits: [moves-head]}
git worktree remove: {does: commits, adds: {destroys: -f|--force}, operands: write}
git worktree prune: {does: commits, safe: -n -v, operands: none}
git submodule status: {safe: --recursive --cached, operands: text}
git submodule (update, init, sync): {does: commits, safe: --init --recursive --depth= -q, adds: {destroys: -f|--force}, operands: text}
git submodule deinit: {adds: {destroys: -f|--force}}
git submodule foreach: {effect: risky, known: --recursive -q|--quiet, operands: line}
git bisect (start, good, bad, old, new, skip, reset, log): {does: commits, operands: text, traits: [moves-head]}
git bisect run: {does: commits, operands: command, traits: [moves-head]}
git notes (list, show), git lfs (ls-files, status), git sparse-checkout list: {operands: text}
git stash, git stash push|save, git stash (pop, apply):
  does: commits
  safe: -u|--include-untracked -m|--message= -k|--keep-index -S|--staged -q|--quiet --index
  known: -a|--all -p|--patch
  adds: {destroys: drop clear}
  operands: text
  offer: prefix
git stash branch: {does: commits, operands: text, traits: [moves-head]}
git stash (drop, clear): destroys

git add|stage:
  does: commits
  safe: -A|--all -u|--update -p|--patch -N|--intent-to-add -n|--dry-run -v --renormalize --chmod=
  unhides: -f|--force
  operands: text
  traits: [stages]
git commit:
  does: commits
  safe:
    - -m|--message= --author= --date= --trailer= -a|--all -n|--no-verify --amend --no-edit --allow-empty --allow-empty-message -s|--signoff
    - -S|--gpg-sign=? --no-gpg-sign -q|--quiet -v --fixup= --squash= -C= -c= -o|--only -i|--include --dry-run --reset-author
  reads: -F|--file= -t|--template=
  operands: text
git push:
  does: shares
  known: -u|--set-upstream -q|--quiet -v|--verbose --follow-tags --atomic -o|--push-option= --porcelain --progress
  rehearses: -n|--dry-run
  risky: --force-if-includes --all|--branches --tags --no-verify --receive-pack|--exec= --repo=
  adds: {destroys: '-f|--force --force-with-lease=? -d|--delete --mirror --prune +* :*', exposes: '*://* *@*:* *.*:*.git'}
  means: {'+*': --force, ':*': --delete}
  operands: remote text
  traits: [pushes]
git fetch, git pull:
  does: commits
  safe:
    - --all -p|--prune -t|--tags --no-tags --depth= --deepen= --unshallow -q|--quiet -v -r|--rebase=? --no-rebase --ff-only --ff --no-ff
    - --no-edit --autostash --dry-run --recurse-submodules=? --filter=
  risky: --upload-pack= -f|--force
  operands: remote text
  known_operands: +*
git clone:
  known: --depth= -b|--branch= --single-branch --bare --mirror --filter= -q|--quiet --recursive|--recurse-submodules=? -o|--origin=
  risky: -u|--upload-pack= -c|--config= --template=
  operands: other write
  effect: ordinary
git init: {does: commits, safe: -b|--initial-branch= -q|--quiet, operands: write}
git checkout:
  does: commits
  safe: -b= -t|--track=? --no-track --detach -q --orphan=
  # Given paths, after `--` or by their look, it throws their changes away.
  risky: -B= --ours --theirs -p|--patch
  adds: {destroys: '-f|--force -- --pathspec-from-file= . .. ./* */ :* *[*]* *.[a-z] *.[a-z][a-z] *.[a-z][a-z][a-z] *.[a-z][a-z][a-z][a-z]'}
  risky_operands: '*.[a-z]*'
  operands: text
  traits: [reverts, switches]
git switch:
  does: commits
  safe: -c|--create= -d|--detach -t|--track=? --no-track -q
  risky: -C|--force-create=
  adds: {destroys: -f|--force|--discard-changes}
  operands: text
  traits: [switches]
git restore:
  does: destroys
  safe: -S|--staged -s|--source= -q
  adds: {destroys: -W|--worktree}
  operands: write
  when: {-S: {does: commits, operands: text}}
git reset: {does: commits, safe: --soft --mixed -q -N, adds: {destroys: --hard}, risky: --merge --keep, operands: text}
git clean:
  does: destroys
  safe: -n|--dry-run -d -x -X -e|--exclude=
  known: -f|--force -i -q
  operands: text
  when: {-n: {effect: read-only}}
git rm:
  does: commits
  safe: --cached -n|--dry-run -q|--quiet --ignore-unmatch
  recursive: -r
  risky: -f|--force
  operands: write
  when: {-f: {does: destroys}, --cached: {does: commits, operands: text}}
git mv: {does: commits, safe: -k -n -v, known: -f|--force, operands: move... into}
git merge, git cherry-pick, git revert:
  does: commits
  safe: --abort --continue --skip --quit --no-ff --ff --ff-only --squash --no-edit -n --no-commit -x -m= -q -X|--strategy-option= --autostash
  known: -s|--strategy=
  operands: text
git rebase:
  does: commits
  safe: --continue --abort --skip --onto= -i|--interactive --autosquash --autostash -X|--strategy-option= --root -q --update-refs
  runs: -x|--exec=
  risky: -x|--exec=
  operands: text
  when: {'#2 #3': {moves_head: true}}
git apply, git am:
  # A patch names the files that it writes.
  effect: ordinary
  safe: --check --stat --numstat --summary -R|--reverse -p= -v
  known: --cached --index --3way -3 --apply
  risky: --unsafe-paths
  operands: read
  when: {--check --stat --numstat: {effect: read-only}}
git archive, git format-patch: {known: --format= --prefix=, writes: -o|--output=, risky: --exec= --remote=}
git gc, git update-ref: {effect: risky, adds: {destroys: --prune=?now -d}}
git (prune, filter-branch, filter-repo, lfs prune, lfs migrate import), bfg: destroys
git (replace, difftool, mergetool): {effect: risky}
git (credential, credential-store, credential-cache, credential-osxkeychain, send-email, daemon, instaweb): exposes
git (checkout-index, read-tree): {adds: {destroys: -f|--force --reset}}

hg (status|st, log, diff, summary, branches), svn (status|st, info, log, diff), jj (status|st, log, diff, show): {offer: prefix}
hg (purge, strip, revert), svn revert, jj (abandon, restore): destroys
hg push, svn commit|ci, jj git push, gt submit: shares
