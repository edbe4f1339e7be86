# Shell builtins, shells and wrappers. docs/catalog.md explains the fields.
'true, false, :, cd, pushd, popd, dirs, pwd, exit, return, break, continue, shift, let':
  safe: '*'
  style: posix
  operands: text
echo, printf: {safe: '*', style: posix, operands: text, traits: [prints]}
'test, [': {safe: '*', style: posix, operands: probe}
read, mapfile, readarray, getopts, unset, wait, trap, type, times, which, whereis, sleep, seq, expr, yes:
  safe: '*'
  style: posix
  operands: text
basename: {safe: '*', style: posix, operands: text, prints: base-name}
dirname: {safe: '*', style: posix, operands: text, prints: dir-name}
export, declare, typeset, local, readonly:
  safe: -r -x -g
  known: -p -f -F
  operands: text
  when: {'#0': {does: exposes}, -f -F: {does: unknown}, -p: {traits: [prints-variables]}}
  offer: exact
set:
  safe: -e -u -x -v -E -C -f -o=
  known: -o=allexport
  operands: text
  when: {'#0': {does: exposes}, -e -u -x -v -E -C -f -o: {does: reads}}
jobs: {safe: -l -p -r -s, operands: text}
umask, ulimit: {safe: -a -n -S -H, operands: none}
alias, unalias, hash, shopt, history, disown, chdir: {offer: exact}
# Builtins of bash or zsh that set variables, evaluate text or change how later commands are read.
enable, disable, setopt, unsetopt, bind, complete, compgen, fc, r, autoload, zmodload, functions, unfunction, unhash, sched, print:
  traits: [unfollowed]
integer, float, private, vared, getln, pushln, zparseopts, zformat, zregexparse, zstyle, zcompile, zle, limit, unlimit, bye, logout:
  traits: [unfollowed]
emulate: {known: -L -R, runs: -c=, traits: [unfollowed]}
'nocorrect, noglob, -': {operands: command, traits: [unfollowed]}
repeat: {operands: text command, traits: [unfollowed]}
source|.: {does: builds, operands: script, offer: exact, traits: [no-help, sources]}
eval: {operands: line, traits: [builtin]}
builtin: {operands: command, traits: [builtin]}
command:
  safe: -p -v -V
  operands: command
  when: {-v -V: {operands: text}}
  traits: [builtin]
exec: {safe: -c, known: -l -a=, operands: command}
bash, sh, zsh, dash, ksh, ash, mksh:
  style: shell
  safe: -n -c -l|--login -e -u -x -v -s -o=errexit,nounset,pipefail,xtrace --noprofile --norc
  known: -i -f -a -r -O= --rcfile|--init-file= --posix
  about: --version --help
  operands: script
  traits: [shell]
# Their lines are read as sh's, which is close enough for a deny, and never enough for an allow.
fish, csh, tcsh, nu, xonsh, elvish: {effect: risky, runs: -c|--command=, offer: exact}
pwsh|pwsh.exe, powershell|powershell.exe:
  style: whole
  safe:
    - -NoProfile|-noprofile|-nop -NonInteractive|-noninteractive|-noni -NoLogo|-nologo -ExecutionPolicy|-executionpolicy|-ep=
    - -Command|-command|-c
  known: -File|-file|-f -EncodedCommand|-encodedcommand|-enc|-ec|-e
  about: --version -Version -v
  operands: line
  when:
    -File: {does: unknown, operands: script}
    -EncodedCommand: {traits: [unfollowed]}
  traits: [powershell]
cmd|cmd.exe: {traits: [unfollowed]}
wsl|wsl.exe:
  effect: ordinary
  known: -d|--distribution= -u|--user= -e|--exec --cd= --shell-type= -l|--list -v|--verbose --status
  adds: {destroys: --unregister, administers: --shutdown --install --update -t|--terminate= -s|--set-default=}
  operands: line

env:
  safe: -i|--ignore-environment -u|--unset= -0|--null
  chdir: -C|--chdir=
  runs: -S|--split-string=
  known: -v -P= -a|--argv0=
  operands: environment
  when: {'#0': {does: exposes}, -S: {does: unknown}}
  offer: exact
timeout|gtimeout:
  safe: -k|--kill-after= -s|--signal= --preserve-status --foreground -v|--verbose
  operands: text command
time:
  safe: -p|--portability -v|--verbose -l -h -f|--format= -a|--append -q|--quiet
  writes: -o|--output=
  operands: command
nice: {safe: -n|--adjustment= -#, operands: command}
ionice: {safe: -c|--class= -n|--classdata= -t|--ignore, operands: command}
nohup, unbuffer, chronic, busybox: {operands: command}
setsid: {safe: -f|--fork -w|--wait -c|--ctty, operands: command}
stdbuf|gstdbuf: {safe: -i|--input= -o|--output= -e|--error=, operands: command}
caffeinate: {safe: -d -i -m -s -u -t= -w=, operands: command}
taskset: {safe: -c|--cpu-list -a, operands: text command}
chrt: {effect: ordinary, known: -b -f -i -o -r, operands: text command}
flock:
  safe: -s|--shared -x|-e|--exclusive -n|--nonblock -w|--wait|--timeout= -E= -o|--close
  runs: -c|--command=
  operands: write command
watch:
  safe: -n|--interval= -d|--differences=? -t|--no-title -c|--color -e|--errexit -g|--chgexit -b|--beep -p|--precise
  known: -x|--exec
  operands: line
xargs:
  safe: -0|--null -r|--no-run-if-empty -n|--max-args= -L= -P|--max-procs= -s|--max-chars= -t|--verbose -x|--exit
  known: -d|--delimiter= -E= -e|--eof=? -l|--max-lines=? -p|--interactive -o|--open-tty -R= -S=
  replace: -I|-J= -i|--replace=?
  reads: -a|--arg-file=
  operands: command
  when: {'#0': {operands: text}}
  traits: [feeds-input]
parallel:
  effect: risky
  known: -j|--jobs= -k|--keep-order -0|--null -n= -N= -q -X -m --bar --will-cite --halt= --tag
  operands: command
  traits: [feeds-input]
# rtk runs a command and shortens its output.
rtk: {safe: -v|--verbose -u|--ultra-compact, operands: command}
rtk proxy: {operands: command}
rtk test, rtk err, rtk summary: {operands: line}
rtk read: {safe: -l|--level= -m|--max-lines= -n|--line-numbers, operands: read}
rtk lint, rtk init, rtk gain, rtk config, rtk discover: {}

# These are opened, and still need cover of their own.
sudo:
  does: administers
  effect: ordinary
  known:
    - -u|--user= -g|--group= -E --preserve-env=? -H|--set-home -n|--non-interactive -S|--stdin -b|--background -k -K -v
    - -i|--login -s|--shell -l|--list -A|--askpass -p|--prompt= -C|--close-from= -P -T= -U=
  chdir: -D|--chdir=
  operands: environment
doas: {does: administers, effect: ordinary, known: -u= -n -s -C=, operands: command}
pkexec: {does: administers, effect: ordinary, known: --user= --keep-cwd, operands: command}
su, runuser: {does: administers, runs: -c|--command=, known: -l|--login -s|--shell= -u|--user=, traits: [command-after-dashes]}
chroot: {does: administers, known: --userspec= --groups=, operands: other command}
unshare, nsenter: {effect: risky, known: -r -n -m -p -u -i -U -f -a -t|--target=, operands: command}
strace, ltrace: {effect: ordinary, known: -f -c -t -T -y -q -e= -s= -p=, writes: -o=, operands: command}
ssh-agent, dbus-run-session, fakeroot, proxychains, proxychains4, torsocks, nocache, eatmydata: {effect: ordinary, operands: command}
sshpass: {effect: ordinary, known: -e -p= -d= -P=, reads: -f=, operands: command}
entr: {effect: ordinary, known: -a -c -d -n -p -r -z, operands: command}
systemd-run: {does: administers, known: --user --scope --wait -t|--pty -P|--pipe -u|--unit= -p|--property=, operands: command}
valgrind: {does: builds, safe: -q -v --tool= --*, operands: command}
xvfb-run: {does: builds, safe: -a|--auto-servernum, known: -s|--server-args=, operands: command}
script: {effect: risky, runs: -c|--command=, known: -q -e -a -f, operands: write command}
hyperfine: {effect: risky, known: -w|--warmup= -r|--runs= -N, runs: -p|--prepare= -s|--setup=, operands: line, traits: [many-lines]}
(doppler, op, infisical, dotenvx, bws, teller) run, (aws-vault, chamber, berglas) exec:
  effect: ordinary
  runs: --command=
  traits: [command-after-dashes]
dotenv: {effect: ordinary, known: -e= -f= -v=, operands: command}
dotenv run: {effect: ordinary, known: --override --no-override, operands: command}
cross-env: {does: builds, operands: environment, traits: [launches]}
direnv exec: {effect: ordinary, operands: other command}
xcrun: {does: builds, safe: --sdk= -f|--find --show-sdk-path --show-sdk-version, operands: command, traits: [launches], when: {-f --show-sdk-path --show-sdk-version: {does: reads, operands: text}}}

# The gate's own command. A guard denies its risky forms, which are those that change the policy or the hooks.
callgate:
  effect: risky
  safe: --rules= --approval= --audience= --unattended --cwd= --yolo
  about: --help --version -h -V
  traits: [shares-flags]
callgate check: {effect: read-only, safe: --json --batch --session= --why --confined, risky: --prompt --record --can-save --wait=, operands: text}
callgate doctor: {effect: read-only, safe: --json, risky: --fix, operands: none}
callgate mode: {effect: read-only, safe: --session=, operands: none, risky_operands: '*'}
callgate review: {effect: risky, safe: --print --last, reads: --history=, operands: text, when: {--print: {effect: read-only}}}
callgate log: {safe: --verdict= --tool= --since= -f|--follow --json --stats, operands: none}
callgate diff: {safe: --json --fail-on=, reads: --history=, operands: read}
callgate status: {safe: --json --line, operands: none}
callgate rules, callgate schema, callgate preset, callgate completions, callgate man, callgate help: {operands: text}
callgate approvals: {effect: risky}
callgate approvals list: {safe: --tool= --json, operands: none}
callgate run, callgate proxy: {effect: ordinary, known: --name= --wait=, operands: command}
