# Asks for what cannot be taken back. They come after the grants, so they make offers and yield to a grant.
# Ids are stable, and `disable_guards` lifts one. An allow is an exception to its own caution. No rule here holds a regex.
rules:
  - id: destroys
    reason: It loses what cannot be rebuilt.
    ask: ["exec({'@does': 'destroys'})", "*/*({'@does': 'destroys'})"]
  - id: releases
    reason: It ships to users, or changes a live system.
    ask: ["exec({'@does': 'releases'})", "*/*({'@does': 'releases'})"]
  - id: exposes
    reason: It prints a secret, or sends a local file away.
    ask: "exec({'@does': 'exposes'})"
  - id: administers
    reason: It changes the machine beyond the project.
    ask: "exec({'@does': 'administers'})"
  - id: fetched-code
    reason: It runs what the same line downloads.
    ask: "exec({'@fetched': true})"
  - id: subagent-mode
    reason: The subagent would do unasked what you are asked about.
    ask: "agent({'mode': ['bypass*', 'acceptedits', 'auto', 'yolo']})"
  - id: secret-files
    reason: Such a file holds secrets.
    allow: ["read({'path': '$public'})", "write({'path': '$public'})"]
    ask: ["read({'@opens': ['content', 'staged'], 'path': '$secret'})", "write({'path': '$secret', '@replaces': true})"]
    public:
      - '*.example *.sample *.template *.dist *.tpl *.tmpl */example.env */sample.env */template.env *.example.env'
      - '*/.env.defaults */.env.schema */.env.js */.env.ts */.env.d.ts */.env.example.local */.env.local.example'
      - '*/cert.pem *-cert.pem *_cert.pem *.cert.pem *chain.pem */ca.pem */cacert.pem *.pub.pem *public.pem *public.key'
    secret:
      - '*.env */.env.* */.env-* */.envrc */.dev.vars* *.tfstate *.tfstate.backup */.netrc */.pgpass */.git-credentials'
      - '*/id_rsa */id_dsa */id_ecdsa */id_ed25519 */id_ecdsa_sk */id_ed25519_sk */ssh_host_*_key *.pem *.key *.p8 *.p12 *.pfx'
      - '*.ppk *.jks *.keystore *.kdbx */credentials.json */service-account*.json */client_secret*.json /etc/shadow /etc/gshadow'
      - '*/secrets.toml */.secrets */.secrets.toml */.pypirc */.htpasswd */.s3cfg */.my.cnf */.vault_pass* */.vault-pass* */secrets.tfvars'
      - '*/secrets.auto.tfvars */serviceaccountkey.json *firebase-adminsdk*.json */keystore.properties */key.properties *.ovpn'
  - id: system-files
    reason: The system, or a program that starts by itself, is kept there.
    allow: "write({'@in': ['project', 'temp']})"
    ask: "write({'path': '$paths'})"
    paths:
      - /etc/* /usr/* /bin/* /sbin/* /lib/* /lib64/* /boot/* /opt/* /sys/* /proc/sys/* /var/lib/* /var/spool/* /var/www/*
      - /var/log/* /var/db/* /snap/* /nix/* /System/* /Library/* /Applications/* /home/linuxbrew/*
      - ~/.config/autostart/* ~/.config/systemd/* ~/.config/environment.d/* ~/.local/share/systemd/* ~/Library/LaunchAgents/*
      - ~/.xinitrc ~/.xprofile ~/.xsession ~/.pam_environment ~/.local/share/applications/*
      - ~/bin/* ~/.local/bin/* ~/.cargo/bin/* ~/go/bin/* ~/.bun/bin/* ~/.deno/bin/* ~/.npm-global/* ~/.nvm/* ~/.pyenv/*
      - ~/.rbenv/* ~/.asdf/* ~/.volta/* ~/.rustup/* ~/.local/share/mise/* ~/Applications/*
