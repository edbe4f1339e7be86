# Where secrets stand. Flags, variables and fields whose names say so (`--password`, `API_TOKEN`) need no entry.

# Keys are written as in `commands/`. Each word of a value is one place:
#   -P, AUTH   the value of that flag, or what follows that word
#   -p+        only what is attached to the flag
#   #2, #2..   that operand, or all from it on; #last is the last one, and `#last?` only with the flag -b
#   <          standard input
# A place that ends in `:`, `%`, `/`, `,`, `>` or `=` holds the secret only after that character.
programs:
  # Archives and documents
  ? zip, unzip, zipcloak, unar, lsar
  : -P -p+
  ? 7z, 7za, 7zr, 7zz, rar, unrar, arj
  : -p+ -hp+
  ? pdftotext, pdfinfo, pdftoppm, pdfimages, pdftocairo
  : -upw -opw
  pdftk: input_pw owner_pw user_pw
  qpdf: --encrypt
  mutool: -p -U -O
  # Databases
  ? mysql, mysqldump, mysqlimport, mysqlshow, mysqlcheck, mysqlpump, mysqlbinlog, mysqlsh, mysqlslap, mariadb, mariadb-dump, mariabackup, xtrabackup
  : -p+
  mysqladmin, mariadb-admin: -p+ password
  ? mycli, mydumper, myloader, mongo, mongosh, mongodump, mongorestore, mongoexport, mongoimport, mongostat, mongotop, mongofiles, cqlsh, cypher-shell, beeline, hdbsql, cbq, couchbase-cli, cbimport, cbexport, cbbackupmgr, surreal, snowsql, trino, isql-fb
  : -p
  sqlcmd, osql, bcp, tsql, sqsh, mssql-cli: -P -Z
  nodetool: -pw
  vsql: -w
  isql: '#3'
  db2: using
  sqlplus, sql, rman, expdp, impdp, exp, imp, sqlldr: '#1../'
  redis-cli, valkey-cli, keydb-cli, redis-benchmark: -a auth requirepass masterauth
  (redis-cli, valkey-cli) (acl, ACL): '#3..>'
  redis-server, valkey-server: --masterauth
  influx: -t -p
  etcdctl: '--user: --new-user-password'
  neo4j-admin (set-initial-password, dbms set-initial-password): '#1'
  # Directories and brokers
  ldapsearch, ldapadd, ldapmodify, ldapdelete, ldapwhoami, ldapcompare, ldapmodrdn, ldapexop, kadmin: -w
  ldappasswd: -w -s -a
  slappasswd: -s
  mosquitto_pub, mosquitto_sub, mosquitto_rr: -P --pw
  mosquitto_passwd: '#3'
  rabbitmqctl (add_user, change_password, authenticate_user): '#2'
  rabbitmqadmin: -p
  # HTTP, mail and file shares
  curl: '-u: --user: -U: --proxy-user: -b= --cookie= -E: --cert: --oauth2-bearer'
  http, https, xh, xhs: -a --auth
  ab: '-A: -P: -C='
  hey, oha: '-a:'
  lftp: '-u,'
  ncftp, ncftpget, ncftpput, sshpass, xfreerdp, rdesktop: -p /p
  plink, pscp, psftp, putty: -pw
  swaks: -ap
  sendemail, sendEmail: -xp
  smbclient, rpcclient, smbget, smbcacls, smbtree, net, samba-tool, winexe: -U% --user% --username%
  samba-tool user (create, add): '#2'
  ipmitool: -P
  snmpget, snmpwalk, snmpbulkwalk, snmpset, snmptrap: -c -A -X
  transmission-remote: '-n: --auth:'
  rclone obscure: '#1'
  rclone config: pass password secret_access_key key
  mc alias set: '#4'
  mc admin user add: '#3'
  nmcli: password wifi-sec.psk 802-11-wireless-security.psk
  wpa_passphrase: '#2 <'
  x11vnc: -storepasswd
  # Keys and password files
  openssl: '-passin: -passout: -pass: -password: -k -K -hmac -psk'
  openssl passwd: '#last <'
  ssh-keygen: -N -P
  gpg, gpg2: --passphrase
  htpasswd: '#last? <'
  mkpasswd: '#1 <'
  useradd, usermod, groupadd: -p
  chpasswd, passwd, smbpasswd, cryptsetup, kinit, vncpasswd, ansible-vault, systemd-creds: <
  ansible-vault encrypt_string: '#1 <'
  security (unlock-keychain, create-keychain): -p
  security (add-generic-password, add-internet-password): -w
  security import: -P
  security set-key-partition-list: -k
  dscl: -P
  pk12util: -W -K
  pkcs11-tool: -p --pin --so-pin
  signtool: /p -p
  oathtool: '#last'
  caddy hash-password: -p --plaintext
  cast, forge: --mnemonic
  # Secret managers
  (vault, bao) (login, unwrap, operator unseal, token lookup, token revoke, token renew): '#1 <'
  (vault, bao) kv (put, patch): '#2..='
  bw login: '#2'
  bw unlock: '#1'
  bw, op: --session
  pass insert, gopass insert, secret-tool store, keyring set: <
  doppler secrets set: '#1..= #2 <'
  infisical secrets set: '#1..='
  dotnet user-secrets set: '#2'
  (gh, glab) (secret, variable) set: -b --body -v --value <
  kubectl create secret, oc create secret: --from-literal=
  (docker, podman) secret create: <
  aws secretsmanager: --secret-string --secret-binary
  aws ssm put-parameter: --value
  az keyvault secret set: --value
  gcloud secrets: <
  (fly, flyctl, supabase) secrets (set, import): '#1..= <'
  wrangler secret put, vercel env add: <
  pulumi config set: '#2 <'
  # Logins and publishing
  (docker, podman, buildah, skopeo, nerdctl, oras, az, cf, az acr, helm registry, crane auth) login: -p
  oc login: -p
  cf auth: '#2'
  (podman, buildah, skopeo): '--creds: --src-creds: --dest-creds:'
  cargo login: '#1 <'
  twine: -p
  (uv, poetry) publish: -p -t
  hatch publish: -a --auth
  poetry config: '#3'
  composer config: '#3 github-oauth.github.com'
  sonar-scanner, mvn, gradle, gradlew: -Dsonar.login
  bundle config: '#1..:'
  (dotnet nuget, choco) (push, apikey): -k --key
  dotnet nuget (add, update) source: -p
  nuget setapikey, nuget setApiKey: '#1'
  (npm, pnpm, yarn, gem): --otp
  (vsce, ovsx) publish: -p --pat
  vercel, doctl, codecov, fly, flyctl: -t
  glab auth login: -t
  snyk auth, wandb login, ngrok authtoken, ngrok config add-authtoken, ngrok config add-api-key, cloudflared service install: '#1'
  xcrun altool: -p
  az storage: --connection-string
  ssh-add: <
  convertto-securestring: '#1 <'

# A word after one of these may start another command.
launchers: >-
  sudo doas su env time timeout nohup nice xargs command exec watch ssh sshpass docker docker-compose podman kubectl oc
  npx bunx pnpm uv uvx poetry pipx bundle xcrun find then do else if while until ! {

# The word after `-c` of one of the first kind is a line of its own. So is every later word of the second kind.
shells: sh bash zsh dash ksh ash fish su runuser flock script pwsh powershell
line_runners: ssh eval watch

# Fields of a call that hold a shell line.
line_fields: command commands cmd script commandline command_line

# Words in names. One of `secret_words` makes a name secret, unless one of `about_words` follows it or the name starts
# with one of `switch_words`. The `last_words` count only at the end of a name.
secret_words: >-
  *password *passwd *passphrase *secret *token *apikey *authkey *secretkey *accesskey *privatekey credential credentials creds
  authorization cookie storepass* *storepass *keypass keypass* dbpass sshpass requirepass rootpw bindpw mnemonic
last_words: pass pwd pw auth pat jwt dsn sig psk pin otp key signature
about_words: >-
  file files path dir name names id ids url uri stdin type types length len size count limit env command cmd helper
  policy ttl expiry expiration expires timeout header endpoint arn ref budget usage fd provider store manager mode
  method required enabled prompt reset field label hash index jar test tests spec parser scope scopes version source
switch_words: >-
  no show with ask use prompt skip print generate reset force ignore check verify allow hide include enable disable
  require reveal rotate list max min next page continuation starting is has get total num eos pad
# In a variable's name, only these of the `switch_words` count, and `stage_words` at its end are passed over.
counting_words: max min total num eos pad
stage_words: test tests testing prod production dev development staging stage live local sandbox old new backup v
# Words before `key` or `pass` that make it an ordinary one.
plain_kinds: >-
  sort primary foreign cache partition public pub ssh host idempotency object hash range gpg recv search config map row
  group lookup translation hot project issue first second single multi two one all by should must test tests unique
# Values that are types or blanks.
blank_values: >-
  true false yes no on off 0 1 none null nil undefined string str int bool boolean number any text bytes required
  optional read write

# A quoted value that starts with one of these folders is a path.
top_folders: Users home root etc var tmp run opt usr srv mnt app data private dev proc nix secrets workspace

# A field whose name ends like this says what a `value` or `text` beside it is typed into.
label_fields: '*selector *locator *label *element *field *placeholder'

# The starts of tokens that vendors issue.
token_prefixes: >-
  ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- gloas- sk- sk_live_ sk_test_ rk_live_ rk_test_
  whsec_ xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp- AKIA ASIA AIza ya29. GOCSPX- eyJ npm_ pypi- rubygems_ CLOJARS_
  hf_ gsk_ r8_ xai- pplx- nvapi- tvly- pcsk_ lsv2_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp-
  SG. xkeysib- key- dapi dckr_pat_ hvs. hvb. dp.pt. dp.st. dp.ct. pul- lin_api_ ntn_ secret_ figd_ PMAK- NRAK- NRII- glsa_
  glc_ sntrys_ sntryu_ sbp_ sb_secret_ pscale_tkn_ pscale_pw_ fo1_ fm2_ nfp_ rnd_ tskey- squ_ sqp_ sqa_ ATATT ATBB AKCp
  bkua_ CCIPAT_ CFPAT- HRKU- ops_ phx_ pat- EAAA dt0c01. LTAI AGE-SECRET-KEY-1 atlasv1.
# The rest of these addresses is a secret.
secret_addresses: hooks.slack.com/services/ discord.com/api/webhooks/ discordapp.com/api/webhooks/ api.telegram.org/bot

# Programs that print their arguments, which may be piped into one that reads a secret.
printing_programs: echo printf yes

# After one of the first kind, a name is followed by its value, as in `config set token x`. The second kind ends that.
setting_verbs: set config setenv setx env:set config:set
reading_verbs: get --get unset --unset

# These hold the value of a secret that an earlier word has named.
value_flags: --value --body

# With `=` in it, the value of one of these describes a secret and is not one, as in `--secret id=a,src=b`.
describing_flags: --secret --cookie

# The word after one of these is a name, even if a program has the same one.
naming_flags: --name -h --hostname --network

# Launchers that start a program only right after one of their `-exec` flags.
finding_programs: find

# Programs that read a password from standard input when `-S` is among their first words.
stdin_password_programs: sudo
