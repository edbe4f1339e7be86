# Secret managers, keys and certificates.
ssh-keygen: {offer: exact, adds: {administers: -R= -p}}
ssh-add: {effect: ordinary, safe: -l -L, operands: other, when: {-l -L: {effect: read-only}}, adds: {administers: -D -d}, offer: exact}
gpg|gpg2:
  adds: {exposes: --export-secret-keys --export-secret-subkeys -d|--decrypt, destroys: --delete-secret-keys --delete-secret-and-public-key --delete-keys, shares: --send-keys}
  offer: exact
openssl: {offer: exact, about: version}
openssl (rsa, ec, pkey, pkcs8, pkcs12): {style: words, known: -noout -pubout -text, reads: -in=, writes: -out=, offer: exact}
age, rage: {adds: {exposes: -d|--decrypt}}
sops: {adds: {exposes: -d|--decrypt decrypt exec-env exec-file}}
keytool: {style: words, adds: {destroys: -delete}}
security:
  effect: risky
  adds: {exposes: find-*-password dump-keychain export, destroys: delete-*, administers: add-* import set-* unlock-keychain default-keychain}
secret-tool (lookup, search), keyring get, keyctl (print, pipe, read), kwallet-query, lpass (show, export), keepassxc-cli (show, export, clip): exposes
pass, gopass: {does: exposes, adds: {destroys: rm remove delete}}
(pass, gopass) (ls|list, find, version, git): {offer: exact}
op (read, inject, signin, item get, item share, document get, service-account create), bw (get, list, export, unlock, send), bws secret (get, list): exposes
op (whoami, vault list, account list): {does: queries, safe: --format=, operands: none}
op (item, document, vault) delete|remove|rm: destroys
op item (create, edit), bw (create, edit): releases
(vault, bao) (read, unwrap, login, kv get, print token, token create, token lookup, operator init, operator generate-root): exposes
(vault, bao) (write, patch, kv put, kv patch, kv rollback, policy write, secrets enable, auth enable, operator seal, operator rotate): releases
(vault, bao) (delete, kv delete, kv destroy, kv metadata delete, policy delete, secrets disable, auth disable, token revoke, lease revoke): destroys
(vault, bao) (status, version, list, kv list, secrets list, auth list, policy list): {does: queries, style: words, safe: -format= -mount= -detailed, operands: text}
doppler (secrets, secrets get, secrets download, configure), infisical (secrets, secrets get, export), chamber (read, env, export): exposes
(doppler, infisical) secrets (set, upload), chamber (write, import): releases
(doppler, infisical) secrets delete: destroys
dotenvx (get, decrypt, keypair), dotenv (get, list), aws-vault (export, login), ansible-vault (view, decrypt), git-crypt export-key, direnv (export, dump): exposes
docker-credential-(desktop, osxkeychain, pass, secretservice, wincred, ecr-login, gcloud, gcr, acr-env), git-credential-(manager, osxkeychain, libsecret): exposes
docker-credential-(desktop, osxkeychain, pass, secretservice, wincred) list: {does: queries, operands: none}
mkcert: {style: words, adds: {administers: -install -uninstall}}
