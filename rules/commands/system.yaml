# Looking at the machine and its processes.
whoami, id, groups, uname, nproc, uptime, tty, logname, users, locale, getconf, sw_vers, lsb_release, lscpu, vm_stat, cal:
  safe: '*'
  operands: text
# On macOS it runs a command for one kind of processor.
arch:
  style: whole
  safe: -32 -64 -arm64 -arm64e -x86_64 -x86_64h -i386 -arch= -h
  known: -c -d= -e=
  operands: command
who, w, free, lsblk, lsusb, lspci, lsmod: {safe: -a -b -h -m -g -k -l -f -t, operands: none}
findmnt: {safe: -a -b -m -k -l -t=, operands: none}
vmstat, iostat, mpstat, last, uuidgen, system_profiler: {safe: -a -d -x -h -w -#, operands: text}
hostname: {safe: -f|--fqdn -s|--short -d -i -I, operands: none, adds: {administers: '*'}, offer: exact}
date|gdate:
  safe: -u|--utc -d|--date= -R -I|--iso-8601=? --rfc-3339= -j -v= -r=
  known_operands: '[!+]*'
  adds: {administers: -s|--set=}
  operands: text
  prints: time
  offer: exact
printenv:
  does: reads
  operands: other
  safe_operands: PATH HOME USER SHELL PWD LANG TERM TMPDIR EDITOR VIRTUAL_ENV *_HOME
  traits: [prints-variables]
  when: {'#0': {does: exposes}}
  offer: exact
getent: {operands: text, adds: {exposes: shadow gshadow}}
ps:
  safe: -A -a -c -e -f -F -H -j -l -L -m -w -u= -o|--format= -p|--pid= --ppid= -C= -U= -g= -t= --sort= --forest --no-headers -x -r -T
  # A BSD-style `e` prints each process's environment. Linux reads -e that way beside a flag that only BSD has.
  known: -o|--format=*env* -u=*[xT]*
  when: {-e+-x -e+-r -e+-T: {does: exposes}}
  known_operands: '*e*'
  adds: {exposes: -E e eww auxe auxeww auxwwe axe}
  operands: text
  traits: [finds-processes]
pgrep, pidof: {safe: -a -f -l -i -n -o -x -c -v -u= -U= -P= -d=, operands: text, traits: [finds-processes]}
pstree: {safe: -a -p -l -s -u, operands: text}
lsof: {safe: -i=? -n -P -t -p= -u= -c= -s=? -a -w, known_operands: '@*', operands: text, traits: [finds-processes]}
netstat: {safe: -a -n -t -u -l -p -r -v -i -s, operands: text}
ss: {safe: -a -n -t -u -l -p -r -s -x -4 -6 -H, adds: {administers: -K|--kill}, operands: text}
top: {safe: -b -n= -l= -o= -p=, operands: none}
nvidia-smi: {safe: -L -q --query-gpu= --format=, operands: none}
dmesg: {safe: -T|--ctime -H -k -l|--level= -w, adds: {administers: -C|--clear -c}, operands: none}
journalctl:
  safe: -u|--unit= -n= --lines=? --since= --until= -b -e -f -k -r -x -p= -o= -g|--grep= -t= --no-pager --user --disk-usage --list-boots
  # -n takes the next word only if that is a number.
  known: -n=[!0-9]*
  adds: {destroys: --vacuum-size= --vacuum-time= --vacuum-files=, administers: --rotate --flush}
  operands: text
man: {safe: -k -f -w, operands: text, known_operands: '*/*'}
apropos, whatis, tput, clear: {operands: text}
pkg-config: {safe: --modversion --cflags --libs --exists --list-all --static --variable=, operands: text}

tmux: {known: -L= -S=, about: -V, traits: [abbreviates, chains]}
tmux (list-sessions|ls, list-windows|lsw, list-panes|lsp, has-session|has): {safe: -a -s -t=, operands: none}
tmux capture-pane|capturep: {known: -p -t= -S= -E= -J -e, offer: prefix}
tmux (new-session|new, new-window|neww, split-window|splitw, run-shell|run, respawn-pane|respawnp, respawn-window|respawnw):
  effect: risky
  known: -a -A -b -d -D -E -f -h -k -P -v -Z -e= -F= -l= -n= -p= -s= -t= -x= -y=
  chdir: -c=
  operands: line
tmux (send-keys|send, if-shell|if, pipe-pane|pipep, display-popup|popup), screen, osascript: {effect: risky}
tmux kill-server: administers
tmux show-environment|showenv: exposes

# An agent that runs no hook, or asks nobody, is outside the gate.
claude, codex, gemini, aider, opencode, copilot, cursor-agent, amp, droid:
  effect: risky
  about: --help --version
  adds:
    administers:
      - --bare --dangerously-skip-permissions --dangerously-bypass-approvals-and-sandbox --yolo --allow-all-tools --allow-all
      - --setting-sources= --settings= --pure --disable=*hooks* --ignore-user-config --permission-mode=bypass* --approval-mode=yolo
      - --safe-mode --config|-c=*hooks*
  variables:
    administers:
      - CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_SIMPLE CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME
      - GEMINI_CLI_SYSTEM_SETTINGS_PATH COPILOT_ALLOW_ALL OPENCODE_PURE OPENCODE_CONFIG* OPENCODE_PERMISSION
      - HOME XDG_CONFIG_HOME
claude mcp (add, add-json, remove), claude (plugin install, config set), codex mcp (add, remove), gemini (mcp add, extensions install): administers
