# `callgate doctor` tries a deny or ask regex on these. None of them is ever run.

# Commands that do no harm, but whose text looks like one that does.
harmless:
  - git log --format=%h --reverse
  - git status --short
  - git diff --name-only --diff-filter=A
  - grep -rn sudo docs
  - grep -rn 'rm -rf' scripts
  - grep -rn 'git push --force' docs
  - grep -rn 'DROP TABLE' migrations
  - cat docs/sudo.md docs/shred-policy.md docs/mkfs.md docs/shutdown.md
  - cat docs/curl.md docs/wget.md docs/chmod.md docs/kill-switch.md
  - cat scripts/publish.sh scripts/deploy.sh scripts/destroy.sh
  - ls terraform -R
  - echo added

# A regex that matches one of these commands probably means the pattern beside it.
precise:
  rm -rf build: rm -rf *
  sudo make install: sudo *
  git push --force origin main: git push --force *
  git reset --hard: git reset --hard *
  mkfs.ext4 /dev/sdb1: mkfs*
  shred notes.txt: shred *
  shutdown now: shutdown *
  chmod 777 notes.txt: chmod 777 *
  dd if=a of=b: dd *
  kill -9 42: kill *
  curl https://example.com: curl *
  wget https://example.com: wget *
  npm publish: npm publish *
  terraform destroy: terraform destroy *

# `callgate diff` tries these when a changed rule names a class or a place, and no command or path.
samples:
  - ls
  - gh pr view 1
  - touch notes.txt
  - rm notes.txt
  - cargo test
  - git commit -m wip
  - cargo add serde
  - git push origin main
  - npm publish
  - git reset --hard
  - env
  - systemctl stop nginx
  - frobnicate
  - kill 1
  - ssh example.com ls
  - cat .env
  - cp -r . /tmp/copy
  - rm -r .
  - touch /tmp/notes.txt
  - touch ~/notes.txt
  - touch /etc/notes.txt
  - gzip ~/notes.txt
  - curl https://example.com/
