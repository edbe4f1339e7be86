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
  --root --max-parents= --min-parents= --show-signature --mailmap --merge --diff-merges= --no-commit-id
_refs: &refs --contains=? --no-contains=? --merged=? --no-merged=? --points-at= --sort= --format= --color=? --no-color --column=? -i

git:
  decor: --no-pager|-P --no-optional-locks --literal-pathspecs --no-replace-objects
  chdir: -C=
  known: --git-dir= --work-tree= --namespace= --bare -p|--paginate
  spelled: -c= --config-env= --exec-path=?
  about: --version -v --help
  traits: [git]
git version, git count-objects, git cherry: {safe: -v -H, operands: text}
git status:
  safe: -s|--short -b|--branch --porcelain=? --long -v -u|--untracked-files=? --ignored=? --ignore-submodules=? -z --show-stash --ahead-behind --no-renames
  operands: text
git diff, git diff-tree, git diff-index, git diff-files, git range-diff:
  safe: [*diff, --cached --staged --merge-base --no-index --no-commit-id -r --root --cc --ours --theirs --base]
  known: --ext-diff --textconv
  writes: --output=
  operands: name
  when: {--name-only: {lists: names}}
git log, git show, git whatchanged, git rev-list, git stash list, git stash show, git reflog show:
  safe: [*diff, *log, --include-untracked]
  known: --ext-diff --textconv
  # The value is `range:file`, and names a file that is read.
  reads: -L=
  writes: --output=
  operands: name
git reflog: {effect: read-only, safe: *log, operands: name, risky_operands: expire delete drop write}
git shortlog: {safe: -s|--summary -n|--numbered -e|--email -c --all --no-merges --since= --until= --author= --format= -#, operands: name}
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
  operands: text name
  when: {-l -L: {lists: names}}
git ls-files:
  safe: -c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage -u|--unmerged -z -t -v --exclude-standard -x|--exclude= --error-unmatch --full-name --directory --eol
  operands: text
  known_operands: ..* /* :*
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
git describe, git name-rev: {safe: --tags --all --always --long --abbrev=? --dirty=? --exact-match --contains --match= --first-parent --name-only, operands: text}
git merge-base: {safe: -a|--all --is-ancestor --fork-point --octopus --independent, operands: text}
git for-each-ref: {safe: [*refs, --count=], operands: text}
git show-ref: {safe: --heads --branches --tags --head --verify -q|--quiet -d -s|--hash=?, operands: text}
git check-ignore, git check-attr, git check-ref-format: {safe: -v|--verbose -q -n -a|--all --no-index --branch, operands: text}
git symbolic-ref: {safe: --short -q|--quiet, operands: text other}
git hash-object: {safe: -t= --stdin --no-filters, known: -w, operands: read}
git fsck: {safe: --full --strict --unreachable --dangling --no-dangling --no-reflogs --connectivity-only --no-progress, operands: text}
git ls-remote:
  effect: read-only
  safe: -h|--heads -b|--branches -t|--tags --refs --symref -q --exit-code --get-url --sort=
  risky: --upload-pack|--exec=
  known_operands: '*:*'
  operands: text
git branch:
  effect: read-only
  safe: [*refs, -l|--list -a|--all -r|--remotes -v|--verbose --show-current --abbrev=? --no-abbrev]
  known: -m|--move -c|--copy -u|--set-upstream-to= --unset-upstream -t|--track=? --no-track --edit-description -q
  risky: -d|--delete -D -f|--force -M -C
  means: {-D: --delete --force}
  operands: other
  when: {-l --contains --no-contains --merged --no-merged --points-at: {operands: text}}
  offer: prefix
git tag:
  effect: read-only
  safe: [*refs, -l|--list -n=?]
  known: -a|--annotate -s|--sign -m|--message= -v|--verify
  reads: -F|--file=
  risky: -d|--delete -f|--force
  operands: other
  when: {-l --contains --no-contains --merged --no-merged --points-at: {operands: text}}
  offer: prefix
git config:
  effect: ordinary
  safe: --get --get-all --get-regexp -l|--list --global --local --system --worktree --show-origin --show-scope --name-only --bool --int --type= -z --default=
  known: --add --unset --unset-all --replace-all --remove-section --rename-section -e|--edit
  reads: -f|--file=
  # These settings name programs that Git will run, or where it sends things.
  risky_operands: >-
    alias.* core.*[Cc]ommand core.pager core.editor core.hooks[Pp]ath core.fs[Mm]onitor core.ask[Pp]ass credential.* include* filter.*
    diff.* merge.*.driver gpg.* url.* pager.* sequence.editor *.uploadpack *.receivepack
  safe_operands: user.* remote.*.url
  operands: text
  when: {--get --get-all --get-regexp -l: {effect: read-only}}
  offer: task
git config get, git config list: {safe: --global --local --system --all --show-origin --show-scope, operands: text}
git remote: {safe: -v|--verbose, operands: none, offer: task}
git remote get-url, git remote show: {safe: --push --all -n, operands: text, known_operands: '*:*'}
git remote remove|rm, git remote set-url: {effect: risky}
git worktree list: {safe: --porcelain -v -z, operands: none}
git worktree add: {known: -b= -d|--detach -q --no-checkout, risky: -f|--force -B=}
git worktree remove: {risky: -f|--force}
git submodule status: {safe: --recursive --cached, operands: text}
git submodule foreach: {effect: risky, known: --recursive -q|--quiet, operands: line}
git bisect run: {effect: ordinary, operands: command}
git notes list, git notes show, git lfs ls-files, git sparse-checkout list: {operands: text}
git stash: {known: -u|--include-untracked -m|--message= -k|--keep-index -q, risky_operands: drop clear, offer: prefix}
git stash push|save, git stash pop, git stash apply: {known: -u|--include-untracked -m|--message= -k|--keep-index -q --index}
git stash drop, git stash clear: {effect: risky}

git add|stage: {known: -A|--all -u|--update -p|--patch -f|--force -N|--intent-to-add -n|--dry-run -v}
git commit:
  safe: -m|--message= --author= --date= --trailer=
  known: -a|--all -n|--no-verify --amend --no-edit --allow-empty -s|--signoff -S|--gpg-sign=? --no-gpg-sign -q|--quiet -v --fixup= --squash= -C= -c=
  reads: -F|--file= -t|--template=
git push:
  known: -u|--set-upstream -n|--dry-run -q|--quiet -v|--verbose --follow-tags --atomic -o|--push-option= --porcelain --progress
  risky: -f|--force --force-with-lease=? --force-if-includes -d|--delete --mirror --prune --all|--branches --tags --no-verify --receive-pack|--exec= --repo=
  risky_operands: '+* :* *://* *@*:*'
  means: {'+*': --force, ':*': --delete}
git fetch, git pull:
  known: --all -p|--prune -t|--tags --depth= --unshallow -q|--quiet -v -r|--rebase=? --no-rebase --ff-only --no-edit --autostash
  risky: --upload-pack= -f|--force
git clone:
  known: --depth= -b|--branch= --single-branch --bare --mirror --filter= -q|--quiet --recursive|--recurse-submodules=? -o|--origin=
  risky: -u|--upload-pack= -c|--config= --template=
git checkout:
  known: -b= -t|--track=? --detach -q --orphan=
  # Given paths, after `--` or by their look, it throws their changes away.
  risky: -f|--force -B= --ours --theirs -p|--patch --
  risky_operands: . .. ./* */ *.[a-z]* :* [*]
git switch: {known: -c|--create= -d|--detach -t|--track=? -q, risky: -C|--force-create= -f|--force|--discard-changes}
git restore:
  effect: risky
  known: -S|--staged -s|--source= -q
  risky: -W|--worktree
  operands: write
  when: {-S: {effect: ordinary, operands: other}}
git reset: {known: --soft --mixed -q, risky: --hard --merge --keep}
git clean:
  effect: risky
  safe: -n|--dry-run -d -x -X -e|--exclude=
  known: -f|--force -i -q
  operands: text
  when: {-n: {effect: read-only}}
git rm: {effect: ordinary, known: --cached -n|--dry-run -q --ignore-unmatch, recursive: -r, risky: -f|--force, operands: write}
git mv: {effect: ordinary, known: -f|--force -k -n -v, operands: move... into}
git merge, git cherry-pick, git revert:
  known: --abort --continue --no-ff --ff-only --squash --no-edit --no-commit -m= -s|--strategy= -X|--strategy-option=
git rebase:
  known: --continue --abort --skip --onto= -i|--interactive --autosquash --autostash -X|--strategy-option= --root
  runs: -x|--exec=
  risky: -x|--exec=
git apply, git am: {effect: ordinary, known: --check --cached --index --3way -3 -R|--reverse -p= --stat, risky: --unsafe-paths, operands: read}
git archive, git format-patch: {known: --format= --prefix=, writes: -o|--output=, risky: --exec= --remote=}
git gc, git prune, git filter-branch, git filter-repo, git update-ref, git replace, git difftool, git mergetool, git credential, git send-email:
  effect: risky
