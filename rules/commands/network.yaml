# Requests, and other machines.
curl:
  safe:
    - -s|--silent -S|--show-error -f|--fail --fail-with-body -L|--location -i|--include -I|--head -v|--verbose -N|--no-buffer -4 -6
    - -m|--max-time= --connect-timeout= --retry= --retry-delay= --retry-connrefused --compressed --no-progress-meter --http1.1 --http2
    - -H|--header= -A|--user-agent= -w|--write-out= -X|--request=GET,HEAD -g|--globoff -r|--range= --max-redirs= -e|--referer=
  known:
    - -X|--request= -H|--header=@*,[Hh]ost:*,*[Mm]ethod*:* -w|--write-out=@*,*%output* -O|--remote-name|--remote-name-all -J -k|--insecure
    - -u|--user= -K|--config= -x|--proxy= --resolve= --connect-to= --unix-socket= -b|--cookie= -G|--get --path-as-is -n|--netrc
    - --output-dir=
  method: -X|--request=
  sends: -d|--data= --data-raw= --data-ascii= --data-binary= --data-urlencode= --json= -F|--form= -T|--upload-file=
  adds: {exposes: '-d|--data=@* --data-ascii=@* --data-binary=@* --json=@* --data-urlencode=@*,*[a-z]@[/.~]* -F|--form=*=[@<]* -T|--upload-file='}
  reads: -T|--upload-file= --cacert=
  writes: -o|--output= -D|--dump-header= -c|--cookie-jar= --trace= --trace-ascii= --stderr= --libcurl= --etag-save= --hsts= --alt-svc=
  target: --output-dir=
  urls: --url=
  operands: url
  when: {-O: {operands: download}}
  offer: operands
wget:
  # Without -O, wget saves under a name that the URL or the server gives.
  effect: ordinary
  safe: -q|--quiet -nv -S|--server-response --spider -T|--timeout= -t|--tries= --header= -U|--user-agent=
  known: -c -r --method= --no-check-certificate -i|--input-file= -e|--execute=
  method: --method=
  sends: --post-data= --post-file= --body-data= --body-file=
  adds: {exposes: --post-file= --body-file=}
  writes: -O|--output-document= -o|--output-file= -a|--append-output= --save-cookies=
  target: -P|--directory-prefix=
  operands: download
  offer: operands
  when: {-O --spider: {effect: read-only, operands: url}}
http, https, xh: {adds: {shares: post put patch, destroys: delete, exposes: '@* *=@* *[a-z]@[/.~]*'}, offer: exact}

ssh:
  does: reads
  effect: risky
  place: ssh
  safe:
    - -p= -l= -i= -t -T -n -q -4 -6 -C -x -a
    - -o=BatchMode=*,ConnectTimeout=*,ConnectionAttempts=*,ServerAlive*=*,LogLevel=*,IdentitiesOnly=*,StrictHostKeyChecking=*
  known: -A -f -g -G -k -K -M -N -s -v -X -Y -b= -B= -c= -D= -e= -F= -I= -J= -L= -m= -O= -Q= -S= -w= -W=
  adds: {exposes: -R=}
  writes: -E=
  about: -V
  operands: place line
sftp, telnet, nc|netcat, ncat, socat, ftp, lftp, mosh: {effect: risky, traits: [interactive, uploads-input]}
ssh-copy-id: administers
ngrok (http, tcp, start), cloudflared tunnel, lt, localtunnel: exposes
ping, dig, nslookup, host, traceroute, whois, nmap, mtr: {}
mail, mailx, sendmail, mutt, msmtp, swaks: {does: shares, offer: exact, adds: {exposes: -A= --attach=}, traits: [uploads-input]}
