# The GitHub CLI. Its --jq can print the environment, and a host in --repo or in a URL is sent a request.
_view: &view
  language: jq
  script: -q|--jq=
  operands: text
  safe_operands: https://github.com/*
  known_operands: '*://* *.*/*/* *@*:*'

gh:
  safe: -R|--repo=
  known: -R|--repo=*/*/*
  about: --version --help
  traits: [shares-flags]
gh pr view, gh issue view, gh repo view, gh release view, gh workflow view, gh gist view, gh pr status, gh issue status, gh status:
  <<: *view
  safe: --json= -t|--template= -c|--comments -b|--branch= -y|--yaml -r --raw
gh pr list|ls, gh issue list|ls, gh repo list|ls, gh release list|ls, gh workflow list|ls, gh label list|ls, gh run list|ls, gh gist list, gh cache list:
  <<: *view
  safe:
    - --json= -t|--template= -L|--limit= -s|--state= --status= -S|--search= -A|--author= --assignee= -l|--label= -B|--base= -H|--head=
    - -b|--branch= --workflow= -e|--event= -u|--user= -c|--commit= -d|--draft -m|--milestone= --all --created= --visibility=
gh search issues, gh search prs, gh search repos, gh search code, gh search commits:
  <<: *view
  safe: --json= -L|--limit= --state= --author= --owner= --label= --language= --sort= --order= --filename= --extension= --merged
gh pr diff: {<<: *view, safe: --name-only --patch --color=}
gh pr checks: {<<: *view, safe: --json= --watch --required --fail-fast -i|--interval=}
gh run view, gh run watch:
  <<: *view
  safe: --json= -t|--template= --log --log-failed -j|--job= -a|--attempt= -v|--verbose --exit-status -i|--interval= --compact
gh auth status: {safe: -a|--active, operands: none, offer: exact}
gh api:
  <<: *view
  effect: read-only
  safe: -X|--method=GET,get,HEAD --paginate --slurp -i|--include --silent -H|--header= -t|--template= --cache= -p|--preview=
  known: --hostname= --verbose
  risky: -X|--method= -f|--raw-field= -F|--field= --input= -H|--header=*[Mm]ethod*
gh pr create|new, gh issue create|new, gh pr comment, gh issue comment, gh pr edit, gh issue edit:
  safe: -t|--title= -b|--body=
  known: -B|--base= -H|--head= -l|--label= -a|--assignee= -r|--reviewer= -d|--draft -f|--fill
  reads: -F|--body-file=
gh pr review: {safe: -b|--body=, known: -c|--comment -r|--request-changes, reads: -F|--body-file=, risky: -a|--approve}
gh pr merge: {safe: -b|--body= -t|--subject=, known: -m|--merge -s|--squash -r|--rebase --auto, risky: --admin -d|--delete-branch}
gh pr close, gh pr checkout|co: {risky: -d|--delete-branch -f|--force}
gh repo delete, gh repo archive, gh repo edit, gh repo create, gh release create, gh release delete, gh release upload, gh issue delete:
  effect: risky
gh auth token, gh auth login, gh auth logout, gh secret set, gh secret delete, gh gist create, gh run delete, gh extension|ext, gh alias:
  effect: risky
