# The clouds, classed by their verbs. A form that prints or saves a secret comes before the verb that it looks like.
aws:
  safe: '* --profile= --region= --output= --query= --no-cli-pager --no-paginate --max-items= --color= --cli-read-timeout='
  known: --endpoint-url= --debug --cli-input-json= --cli-input-yaml= --no-verify-ssl --ca-bundle= --outfile= --include-value --include-values
  known_operands: '*file*://*'
  rehearses: --dry-run --dryrun
  adds: {exposes: --with-decryption}
  about: --version
  traits: [shares-flags]
  verbs:
    exposes:
      - '*get-secret-value get-*password* get-*token* get-*credential* get-*secret* get-api-key* get-*access-details get-key-pair'
      - get-*private-key* get-connection* create-access-key create-key-pair assume-role* decrypt generate-data-key* generate-*token
      - export-credentials export-certificate download-default-key-pair configure:get presign describe-user-pool-client
    destroys:
      - delete-* batch-delete-* terminate-* remove-* deregister-* purge-* schedule-key-deletion admin-delete-* close-account
      - destroy-* drop-* empty-*
    # These print an environment or a stored value, or write a file.
    unknown:
      - lambda:list-functions lambda:list-versions-by-function lambda:get-function* lambda:invoke describe-task-definition
      - describe-instance-attribute describe-launch-* describe-vpn-connections describe-configuration-settings describe-service
      - describe-job-definitions describe-identity-provider describe-authentication-profiles codebuild:batch-get-* amplify:get-*
      - amplify:list-* list-api-keys get-parameter* get-object get-object-torrent get-export get-sdk get-job-output get-media* get-clip
      - get-*configuration get-launch-template-data get-thing-shadow get-package-version-asset get-snapshot-block get-*stream*
      - get-introspection-schema get-raw-message-content get-read-set get-reference get-tile get-map-* get-image-* get-hosted-*
      - get-*profile get-console-* configure:list sso:login help wait start-query stop-query filter-* start-live-tail
    queries: describe-* list-* get-* batch-get-* head-* search-* lookup-* validate-* estimate-* dynamodb:scan dynamodb:query logs:tail
    administers: configure:set configure:import update-kubeconfig
    releases: '*'
aws s3 ls, aws configure list-profiles, aws logs filter-log-events: {does: queries, operands: text}
aws s3 (cp, sync): {effect: risky, known: --recursive, adds: {destroys: --delete}, offer: exact, traits: [uploads]}
aws s3 (mv, rm, rb): {does: destroys, known: --recursive --force}
aws secretsmanager, aws ssm, aws configure: {effect: risky}

gcloud:
  safe: '* --project= --format= --filter= --region= --zone= --location= --limit= --account= --configuration= -q|--quiet'
  known: --flags-file= --log-http --access-token-file= --impersonate-service-account= --trace-token=
  about: --version version info
  traits: [shares-flags]
  verbs:
    exposes: print-*-token versions:access keys:create get-key-string config-helper decrypt sign-* reset-windows-password get-auth-string auth:describe scp
    destroys: delete remove destroy rm purge wipeout-* rollback-*
    administers: config:set config:unset auth:login auth:revoke activate activate-service-account components:install components:update get-credentials configure-docker
    unknown: functions:describe services:describe revisions:describe jobs:describe builds:describe ssh cp rsync cat connect call
    releases:
      - create deploy update update-* set-* add-* remove-* patch start stop reset restart resize restore import enable disable submit
      - execute run upgrade promote* rollback replace apply migrate failover attach-* detach-* publish pause resume cancel add mv move
    queries: '*s:list *s:describe *s:list-* *s:get-iam-policy *s:read logging:read config:list config:get config:get-value auth:list storage:ls app:describe'
gcloud compute ssh:
  does: unknown
  effect: risky
  place: ssh
  known: --tunnel-through-iap --internal-ip --ssh-flag= --plain
  runs: --command=
  operands: place line
aws ecs execute-command, az container exec, az containerapp exec: {does: releases, runs: --command|--exec-command=}
gcloud storage (cp, rsync), gsutil (cp, rsync): {adds: {destroys: -d --delete-unmatched-destination-objects}, offer: exact, traits: [uploads]}
gsutil: {known: -m -q, about: version}
gsutil (rm, rb, mv), bq (rm, truncate), azcopy remove|rm: destroys
gsutil (ls, du, stat): {does: queries, safe: -l -L -r -h -s -a, operands: text, known_operands: '[!g]*'}
gsutil (acl, iam, defacl, lifecycle, cors) (set, ch), gsutil mb, bq (mk, load, update, cp): releases
bq (ls, show): {does: queries, safe: --format= --project_id= -n= --schema, operands: text}
bq query: {effect: risky, traits: [database]}
azcopy (copy|cp, sync): {adds: {destroys: --delete-destination=true}, offer: exact, traits: [uploads]}

az:
  safe: '* -o|--output= --query= -g|--resource-group= -n|--name= --subscription= --only-show-errors'
  known: --debug --file= -f= --file-path=
  known_operands: '@*'
  adds: {exposes: --show-secrets --include-keys --show-values}
  about: --version version
  traits: [shares-flags]
  verbs:
    exposes:
      - get-access-token secret:show secret:download secret:backup key:download key:backup key:list key:show keys:list keys:show credential:*
      - '*connection-string* connection-string:* list-keys list-*credentials list-publishing-* generate-sas create-for-rbac appsettings:list'
      - admin-key:show query-key:list secrets:list kv:list kv:show api-key:* upload upload-batch get-shared-keys shared-key:show
    destroys: delete delete-* purge remove
    administers: login logout configure account:set config:set get-credentials extension:add upgrade
    unknown: download download-* invoke ssh exec rest
    releases: create update set add deploy up start stop restart deallocate redeploy resize scale swap restore import apply assign config-zip reimage failover renew regenerate*
    queries: list show list-* exists get-instance-view get-upgrades get-versions
az rest: {adds: {destroys: '-m|--method=[Dd]*', releases: '-m|--method=[Pp]*'}, effect: ordinary, operands: other, offer: exact}

doctl, hcloud, scw, linode-cli, vultr-cli, civo, oci, openstack, ibmcloud, exo:
  safe: --format= -o|--output= --no-header
  about: version
  verbs:
    exposes: kubeconfig:* kubeconfig-view databases:* credentials* token
    destroys: delete delete-* rm remove destroy terminate rebuild
    releases: create update reboot shutdown poweroff power-off stop start resize restore launch deploy create-deployment
    queries: list ls
