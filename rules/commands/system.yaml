# The machine, its processes and the network.
whoami, id, groups, uname, nproc, uptime, tty, logname, users, locale, getconf, sw_vers, lsb_release, lscpu, vm_stat, cal:
  safe: '*'
  operands: text
who, w, free, arch, lsblk, lsusb, lspci: {safe: -a -b -h -m -g -k -l -f -t, operands: none}
hostname: {safe: -f|--fqdn -s|--short -d -i -I, operands: none, offer: exact}
date|gdate:
  safe: -u|--utc -d|--date= -R -I|--iso-8601=? --rfc-3339= -j -v= -r=
  known_operands: '[!+]*'
  operands: text
  offer: exact
printenv: {operands: other, safe_operands: PATH HOME USER SHELL PWD LANG TERM TMPDIR, effect: ordinary, offer: exact}
ps:
  safe: -A -a -c -e -f -F -H -j -l -L -m -w -u= -o|--format= -p|--pid= --ppid= -C= -U= -g= -t= --sort= --forest --no-headers
  # A BSD-style `e` prints each process's environment. Linux reads -e that way beside a flag that only BSD has.
  known: -o|--format=*env* -x -r -T -u=*[xT]*
  known_operands: '*e*'
  operands: text
pgrep, pidof: {safe: -a -f -l -i -n -o -x -c -v -u= -U= -P= -d=, operands: text}
pstree: {safe: -a -p -l -s -u, operands: text}
lsof: {safe: -i=? -n -P -t -p= -u= -c= -s=? -a -w, known_operands: '@*', operands: text}
netstat: {safe: -a -n -t -u -l -p -r -v -i -s, operands: text}
ss: {safe: -a -n -t -u -l -p -r -s -x -4 -6 -H, operands: text}
top: {safe: -b -n= -l= -o= -p=, operands: none}
kill, pkill, killall: {effect: risky, known: -s|--signal= -f -#}
shutdown, reboot, halt, poweroff, mount, umount, crontab, at, useradd, userdel, passwd, iptables, launchctl, diskutil, security, osascript:
  effect: risky
systemctl: {safe: --user --no-pager -a|--all -t|--type= --state= -l -q, decor: --no-pager, traits: [shares-flags]}
systemctl status, systemctl is-active, systemctl is-enabled, systemctl list-units, systemctl list-timers: {operands: text}
journalctl: {safe: -u|--unit= -n|--lines= --since= --until= -b -e -f -k -r -x -p= -o= --no-pager --user, operands: text}
man: {safe: -k -f -w, operands: text, known_operands: '*/*'}
tput, clear: {operands: text}
tmux: {known: -L= -S=, about: -V}
tmux list-sessions|ls, tmux list-windows|lsw, tmux list-panes|lsp, tmux has-session|has: {safe: -a -s -t=, operands: none}
tmux capture-pane|capturep: {known: -p -t= -S= -E= -J -e, offer: prefix}
tmux new-session|new, tmux new-window|neww, tmux split-window|splitw, tmux run-shell|run:
  effect: risky
  known: -a -A -b -d -D -E -f -h -k -P -v -Z -e= -F= -l= -n= -p= -s= -t= -x= -y=
  chdir: -c=
  operands: line
tmux send-keys|send, screen: {effect: risky}
apt, apt-get, dnf, yum, apk, brew: {known: -y|--yes -q, about: --version}
apt list, apt show, apt search, apt-cache policy, apt-cache search, apt-cache show, brew list|ls: {safe: --installed --upgradable --versions, operands: text}

curl:
  safe:
    - -s|--silent -S|--show-error -f|--fail --fail-with-body -L|--location -i|--include -I|--head -v|--verbose -N|--no-buffer -4 -6
    - -m|--max-time= --connect-timeout= --retry= --retry-delay= --retry-connrefused --compressed --no-progress-meter --http1.1 --http2
    - -H|--header= -A|--user-agent= -w|--write-out= -X|--request=GET,HEAD -g|--globoff -r|--range= --max-redirs= -e|--referer=
  known:
    - -X|--request= -H|--header=@*,[Hh]ost:*,*[Mm]ethod*:* -w|--write-out=@*,*%output* -O|--remote-name -J -k|--insecure -u|--user=
    - -K|--config= -x|--proxy= --resolve= --connect-to= --unix-socket= -b|--cookie= -G|--get --path-as-is --output-dir= -n|--netrc
  method: -X|--request=
  sends: -d|--data= --data-raw= --data-binary= --data-urlencode= --json= -F|--form= -T|--upload-file=
  reads: -T|--upload-file= --cacert=
  writes: -o|--output= -D|--dump-header= -c|--cookie-jar= --trace= --trace-ascii= --stderr=
  urls: --url=
  operands: url
  offer: operands
wget:
  # Without -O, wget saves under a name that the URL gives.
  effect: ordinary
  safe: -q|--quiet -nv -S|--server-response --spider -T|--timeout= -t|--tries= --header= -U|--user-agent=
  known: -c -r -P|--directory-prefix= --method= --no-check-certificate -i|--input-file= -e|--execute=
  method: --method=
  sends: --post-data= --post-file= --body-data= --body-file=
  writes: -O|--output-document= -o|--output-file=
  operands: url
  offer: operands
  when: {-O --spider: {effect: read-only}}
ssh, sftp, telnet, nc|netcat, ncat, socat, ftp, mosh: {effect: risky, traits: [interactive]}
ping, dig, nslookup, host, traceroute, whois, nmap: {about: --version}
ssh-keygen, ssh-add, gpg, openssl: {offer: exact}
psql, mysql, mariadb, sqlite3, duckdb, redis-cli, mongosh:
  effect: risky
  code: -c|--command= -e|--execute= --eval=
  about: --version
  traits: [interactive]
