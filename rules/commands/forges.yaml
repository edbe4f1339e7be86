# GitHub and GitLab. Their --jq can print the environment, and a host in --repo or in a URL is sent a request.
_view: &view
  does: queries
  language: jq
  script: -q|--jq=
  operands: text
  safe_operands: https://github.com/* https://gitlab.com/*
  known_operands: '*://* *.*/*/* *@*:*'
_post: &post
  does: shares
  safe: -t|--title= -b|--body=
  known: -B|--base= -H|--head= -l|--label= -a|--assignee= -r|--reviewer= -d|--draft -f|--fill
  reads: -F|--body-file=

gh, glab:
  safe: -R|--repo=
  known: -R|--repo=*/*/*
  about: --version --help version
  traits: [shares-flags, forge]
gh (pr, issue, repo, release, workflow, gist, ruleset, project, discussion) view, gh (pr, issue) status, gh status:
  <<: *view
  prints: id
  safe: --json= -t|--template= -c|--comments -b|--branch= -y|--yaml -r --raw --owner=
gh (pr, issue, repo, release, workflow, label, run, gist, cache, secret, ruleset, project, org, ssh-key, gpg-key, extension, alias) list|ls:
  <<: *view
  prints: id
  safe:
    - --json= -t|--template= -L|--limit= -s|--state= --status= -S|--search= -A|--author= --assignee= -l|--label= -B|--base= -H|--head=
    - -b|--branch= --workflow= -e|--event= -u|--user= -c|--commit= -d|--draft -m|--milestone= --all --created= --visibility= --owner=
    - --exclude-drafts --exclude-pre-releases
gh search (issues, prs, repos, code, commits):
  <<: *view
  safe: --json= -L|--limit= --state= --author= --owner= --label= --language= --sort= --order= --filename= --extension= --merged
gh pr diff: {<<: *view, safe: --name-only --patch --color=}
gh pr checks: {<<: *view, safe: --json= --watch=? --required --fail-fast -i|--interval=}
gh run (view, watch):
  <<: *view
  safe: --json= -t|--template= --log --log-failed -j|--job= -a|--attempt= -v|--verbose --exit-status -i|--interval= --compact
(gh, glab) auth status: {does: queries, safe: -a|--active, adds: {exposes: -t|--show-token}, operands: none, offer: exact}
(gh, glab) api:
  <<: *view
  known_operands: h* H* //*
  safe: -X|--method=GET,get,HEAD --paginate --slurp -i|--include --silent -H|--header= -t|--template= --cache= -p|--preview=
  known: --hostname= --verbose
  risky: -X|--method= -f|--raw-field= -F|--field= --input= -H|--header=*[Mm]ethod*
  adds:
    shares: -X|--method=[Pp]* -f|--raw-field= -F|--field= --input=
    destroys: -X|--method=[Dd]*
    releases: '*/pulls/*/merge */merge_requests/*/merge'
  # A GET changes nothing at any endpoint, and sends its fields in the query.
  when:
    '#1': {does: queries, effect: read-only}
    -f -F --input: {does: queries, effect: ordinary}
    -X=GET: {does: queries, effect: read-only, safe: -f}
    -X=[Pp]* -X=[Dd]* -F --input: {does: queries, effect: ordinary}
  traits: [calls-api]
gh api graphql:
  <<: *view
  safe: -f|--raw-field= -F|--field= --paginate --slurp -t|--template= --cache=
  risky: -X|--method= --input= -F|--field=*=@* -H|--header=
  adds:
    shares: -f|--raw-field=*mutation* -F|--field=*mutation*
    destroys: -f|--raw-field=query=*mutation*delete[A-Z]* -F|--field=query=*mutation*delete[A-Z]*
    releases: -f|--raw-field=query=*mutation*mergePullRequest*
gh (pr, issue) (create|new, comment, edit, reopen, lock), gh pr (ready, update-branch), gh issue (close, pin): *post
gh issue transfer, gh repo fork: {does: shares, offer: exact}
gh label (create, edit), gh discussion (create, comment), gh run (rerun, cancel), gh project (item-add, item-create, item-edit): shares
gh pr review: {does: shares, safe: -b|--body=, known: -c|--comment -r|--request-changes, reads: -F|--body-file=, risky: -a|--approve}
gh pr merge: {does: releases, effect: ordinary, safe: -b|--body= -t|--subject=, known: -m|--merge -s|--squash -r|--rebase --auto, risky: --admin -d|--delete-branch}
gh pr close: {does: shares, adds: {destroys: -d|--delete-branch}}
gh pr checkout|co, glab mr checkout: {does: commits, safe: -b|--branch= --detach, adds: {destroys: -f|--force}, operands: remote, traits: [moves-head]}
gh (repo, release, issue, run, gist, secret, variable, label, cache, codespace, project, ssh-key, gpg-key) delete|remove, gh release delete-asset: destroys
gh repo sync: {does: shares, offer: exact, adds: {destroys: --force}}
gh repo (archive, edit, rename), gh release (create, upload, edit), gh (secret, variable) set, gh workflow (run, disable, enable): releases
gh repo create: {does: shares, effect: risky, adds: {exposes: --public}}
gh auth (token, git-credential), gh gist create|new: exposes
gh auth (login, logout, refresh, switch, setup-git), gh (ssh-key, gpg-key) add, gh repo deploy-key add, gh config set: administers
gh extension|ext, gh alias: {effect: risky}
gh extension (install, upgrade, remove), gh alias (set, import): administers

glab (mr, issue, repo, release, ci) (list|ls, view), glab mr diff, glab ci (status, trace), glab label list:
  <<: *view
  safe: -P|--per-page= -p|--page= -A|--all -c|--comments --assignee= --author= --label= --search= -F|--output=
glab (mr, issue) (create|new, note|comment, update, close, reopen), glab mr approve, glab ci (retry, cancel): shares
glab mr merge|accept, glab release (create, upload), glab variable (set, update), glab ci run, glab repo (archive, transfer): releases
glab variable (get, export, list), glab snippet create, glab token create: exposes
