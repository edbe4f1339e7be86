# Hosting services, and publishing to stores and registries.
_looks: &looks {does: queries, safe: -a|--app= -n|--num= --json --tail --project=, operands: text}

vercel|vc: {does: releases, known: --prod -y|--yes -t|--token= -S|--scope=, about: --version -v --help}
vercel (ls|list, inspect, logs, whoami, env ls|list, project ls|list, domains ls|list, teams ls|list, alias ls|list): *looks
vercel (build, dev): {does: builds, safe: --prod, operands: none}
vercel (remove|rm, env rm|remove, project rm|remove, domains rm|remove, dns rm|remove, alias rm|remove): destroys
vercel (env pull, pull, link, login, help): {}
netlify|ntl: {adds: {releases: 'deploy env:set env:import env:clone', destroys: 'env:unset', exposes: 'env:get env:list'}}
netlify (status, sites:list): *looks
netlify (build, dev): {does: builds, safe: --offline, operands: none}
heroku:
  known: -a|--app= -r|--remote=
  about: --version version
  adds:
    destroys: '*:destroy destroy pg:reset pg:backups:restore pg:copy pg:push *:remove *:delete config:unset *:clear'
    releases: 'config:set ps:* restart scale run run:* rollback releases:rollback container:* maintenance:* *:promote addons:create'
    exposes: 'config config:get auth:token authorizations:* pg:credentials* redis:credentials'
heroku (apps, apps:info, ps, logs, releases, addons, domains, pg:info, status, whoami): *looks
heroku (pg:psql, psql, redis:cli): {effect: risky, traits: [database]}
fly|flyctl: {known: -a|--app= -c|--config=, about: version, adds: {releases: launch}}
fly (deploy, scale, secrets set, secrets import, secrets deploy), fly (apps, machine, machines) (restart, stop, update, run, kill, clone): releases
fly secrets unset, fly (machine, machines) remove|rm: destroys
fly (auth token, tokens create): exposes
fly (status, logs, releases, auth whoami, scale show), fly (apps, machine, machines, volumes, secrets, ips, certs, orgs, checks) list: *looks
railway: {adds: {releases: up redeploy, destroys: down, exposes: variables vars variable}}
fly ssh console: {does: releases, place: device, known: -a|--app= -s|--select, runs: -C|--command=}
railway (run, local), heroku local:run, netlify dev:exec, vercel env run:
  effect: ordinary
  known: -s|--service= -e|--environment=
  operands: command
railway (status, logs, list, whoami): *looks
wrangler: {adds: {releases: rollback put bulk, exposes: token}, known: -e|--env= -c|--config=}
wrangler (deploy|publish, pages deploy, versions deploy): {does: releases, rehearses: --dry-run}
wrangler (dev, types, pages dev): {does: builds, safe: --port= --local, operands: input}
wrangler d1 (execute, migrations apply): {adds: {releases: --remote}, offer: exact, traits: [database]}
wrangler (whoami, deployments list, secret list, d1 list, kv namespace list, r2 bucket list): *looks
firebase: {adds: {releases: 'deploy *:deploy database:set database:update database:push *:set *:clone *:import', destroys: '*:remove *:disable *:uninstall', exposes: '*:secrets:access login:ci auth:export functions:config:get'}}
firebase (projects:list, apps:list, functions:list, functions:log): *looks
supabase (db reset, migration down): destroys
supabase (db push, functions deploy, secrets set, secrets unset, config push, migration repair): releases
supabase stop: {adds: {destroys: --no-backup}}
supabase (status, projects api-keys): exposes
supabase (projects, functions, migration, branches) list: *looks
pscale (deploy-request deploy, branch promote), render (deploys create, restart), convex (deploy, import, env set), deployctl, surge, gh-pages: releases
neonctl (connection-string, cs), turso (db tokens create, auth token), pscale password create, convex env (get, list), stripe config: exposes
neonctl branches (reset, restore), eb terminate, cf (delete, delete-service), dokku apps:destroy: destroys
eb (deploy, create, setenv, swap), cf (push, restage, scale), modal deploy, shopify (theme push, theme publish, app deploy), fastly compute publish: releases
eb printenv, cf env: exposes
stripe: {adds: {releases: --live}}

eas (submit, update, deploy), expo publish, fastlane (deliver, pilot, supply, release, beta), pod trunk push, (vsce, ovsx) (publish, unpublish), web-ext sign: releases
goreleaser: {does: releases, rehearses: --snapshot}
goreleaser (check, build): {does: builds, safe: --snapshot --clean --single-target, operands: none}
semantic-release, release-it, np, release-plz release, cargo-release, changeset publish, lerna publish, jsr publish, dput, snapcraft upload, mkdocs gh-deploy:
  does: releases
  rehearses: --dry-run
(huggingface-cli, hf) upload, sentry-cli (upload-dif, sourcemaps upload), codecov, ollama push: exposes
hf auth token: exposes
ollama (list|ls, ps, show): *looks
ollama rm: destroys
ollama pull, (huggingface-cli, hf) download: installs
