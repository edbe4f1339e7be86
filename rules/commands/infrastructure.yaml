# Infrastructure as code.
terraform|tofu|terragrunt: {style: words, chdir: -chdir=, about: -version --version -v -help --help, adds: {releases: apply}}
terraform (version, workspace list, workspace show, state list): {does: queries, safe: -json, operands: text}
terraform fmt:
  does: builds
  safe: -check -diff -recursive -no-color
  operands: input
  when: {-check: {effect: read-only}}
terraform (validate, init, providers, graph):
  does: builds
  safe: -no-color -json -upgrade -backend=false -input=false
  known: -var= -var-file=
  adds: {releases: -migrate-state -force-copy}
  operands: none
terraform (plan, show): {known: -var= -var-file= -target= -destroy, writes: -out=}
terraform output: {adds: {exposes: -json -raw}}
terraform apply: {does: releases, known: -auto-approve -var= -var-file= -target=, adds: {destroys: -destroy=?}, when: {-destroy: {akin: terraform destroy}}}
terraform (destroy, state rm, state push, workspace delete): {does: destroys, known: -auto-approve -var= -var-file= -target=}
terraform (import, force-unlock, state mv, taint, untaint, refresh): {does: releases, known: -var= -var-file=}
terraform state pull: exposes
tflint, tfsec, checkov, terraform-docs, cfn-lint, ansible-lint, packer (validate, fmt), (cdk, cdktf) synth, sam (build, validate):
  does: builds
  safe: -d= -f= -t= --*
  operands: input

pulumi: {known: -s|--stack= -y|--yes, chdir: -C|--cwd=, adds: {exposes: --show-secrets}, about: version, traits: [shares-flags]}
pulumi (up|update, refresh, import, cancel, stack import): releases
pulumi (destroy|down, stack rm, state delete): destroys
pulumi (config get, env open), esc open: exposes
pulumi (whoami, stack ls, stack history): {does: queries, safe: -a|--all --json, operands: none}
(cdk, cdktf, sam, serverless, sls, sst, chalice, zappa, amplify, azd) (deploy, publish, push, sync, up, provision, bootstrap, rollback, update): releases
(cdk, cdktf, sam, serverless, sls, sst, chalice, zappa, amplify, azd) (destroy, delete, remove, down, undeploy): destroys
ansible-playbook: {does: releases, known: -i|--inventory= -l|--limit= -e|--extra-vars= -t|--tags= -D|--diff, rehearses: -C|--check --syntax-check --list-hosts --list-tasks --list-tags}
ansible: {known: -i|--inventory= -m|--module-name=ping -b|--become, adds: {releases: '-a|--args= -m|--module-name=[!p]*'}, offer: exact}
ansible-galaxy: {adds: {installs: install}}
ansible-pull, salt, salt-call, puppet (apply, agent), chef-client, packer build, cap, kamal (deploy, redeploy, rollback, setup), fab, dep deploy: releases
kamal remove, kamal (accessory, app, proxy) remove, kamal prune: destroys
kamal (accessory, app, proxy) (boot, reboot, start, stop, restart, exec, maintenance, live, upgrade), kamal (server, upgrade, build push, build deliver): releases
kamal secrets (print, fetch, extract): exposes
nomad (run, job run, job stop, stop, job revert, node drain), consul (kv put, leave), etcdctl put: releases
etcdctl (del, snapshot restore, member remove), consul kv delete: destroys
nomad (status, job status, node status), consul (members, catalog services): {does: queries, operands: text}
