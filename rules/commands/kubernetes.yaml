# Clusters. The root entry lists only the flags that kubectl knows before its subcommand: it skips the word after any other.
_kinds: &kinds >-
  namespace|namespaces|ns pod|pods|po deployment|deployments|deploy service|services|svc secret|secrets configmap|configmaps|cm
  node|nodes|no statefulset|statefulsets|sts daemonset|daemonsets|ds job|jobs cronjob|cronjobs|cj ingress|ingresses|ing
  persistentvolumeclaim|persistentvolumeclaims|pvc persistentvolume|persistentvolumes|pv crd|crds|customresourcedefinition
_change: &change
  does: releases
  known: -A|--all-namespaces -l|--selector= -k|--kustomize= -o|--output= --all -c|--container= -p|--patch= --replicas=
  reads: -f|--filename=
  rehearses: --dry-run=?client,server
  synonyms: *kinds

kubectl|oc:
  safe: -n|--namespace= --context= --request-timeout=
  known: --kubeconfig= -s|--server= --token= --as= --cluster= --user=
  about: --help
  traits: [shares-flags]
kubectl (get, describe):
  does: queries
  safe: -A|--all-namespaces -l|--selector= -o|--output= -w|--watch --show-labels --field-selector= --sort-by= --no-headers --ignore-not-found -L=
  known: -o|--output=*file* --template= --raw=
  adds: {exposes: '*secret secret secrets secret/* secrets/* secret,* secrets,* *,secrets* secret.* secrets.*'}
  known_operands: '*[sS][eE][cC][rR][eE][tT]*'
  operands: text
  synonyms: *kinds
kubectl logs:
  does: queries
  safe: -f|--follow -c|--container= -l|--selector= -p|--previous --tail= --since= --since-time= --timestamps --all-containers --prefix
  operands: text
kubectl (version, explain, api-resources, api-versions, top, events, cluster-info, wait, auth can-i, auth whoami):
  does: queries
  safe: -A|--all-namespaces -l|--selector= --client -o|--output= --recursive --containers --sort-by= --for= --timeout= --list
  known: -o|--output=*file*
  known_operands: dump *secret*
  operands: text
kubectl config (current-context, get-contexts, get-clusters), kubectl rollout (status, history): {does: queries, safe: --timeout= -o|--output=name, operands: text}
kubectl config view: {known: --minify -o|--output=, adds: {exposes: --raw --flatten}}
kubectl config (use-context|use, set, set-context, set-cluster, set-credentials, unset, delete-context, delete-cluster, delete-user): administers
kubectl (apply, create): {<<: *change, effect: ordinary, risky: --force, adds: {destroys: --prune}}
kubectl (replace, edit, patch, scale, autoscale, set, label, annotate, taint, cordon, uncordon, drain, expose, run, debug, certificate): *change
kubectl rollout (restart, undo, pause, resume): *change
kubectl delete: {<<: *change, does: destroys, known: -A|--all-namespaces -l|--selector= --all --force}
kubectl create token: exposes
kubectl cp: {effect: risky, known: -c|--container=, traits: [uploads]}
kubectl exec:
  does: reads
  effect: risky
  place: kube
  safe: -i|--stdin -t|--tty -c|--container= -q|--quiet
  # A pod of that name in another cluster is another place.
  known: --context= -f|--filename=
  operands: place command
  traits: [command-after-dashes]
kubectl kustomize, kustomize build, kubeconform, kubeval, kube-linter lint: {does: builds, safe: -strict -summary, operands: input}

helm: {safe: -n|--namespace= -A|--all-namespaces --kube-context= -o|--output=, about: --help, traits: [shares-flags]}
helm (list|ls, history|hist, version, repo list|ls, search repo, search hub, plugin list|ls):
  does: queries
  safe: -a|--all --short --versions --max=
  operands: text
helm (lint, template, package, dependency build, dependency update):
  does: builds
  safe: --set= --set-string= --strict --debug -s|--show-only=
  reads: -f|--values=
  risky: --post-renderer=
  operands: input
helm (install, upgrade): {does: releases, effect: ordinary, reads: -f|--values=, rehearses: '--dry-run=?,client,server,true', risky: --force --post-renderer=}
helm uninstall|delete|del|un, helmfile (destroy, delete), flux (uninstall, delete), skaffold delete, tilt down, istioctl uninstall: destroys
helm (rollback, push), helmfile (apply, sync), skaffold (run, deploy, apply), istioctl (install, upgrade), kapp deploy, tk apply: releases
helm get (values, all, manifest), argocd (admin initial-password, account generate-token), kubeseal: exposes
helm plugin (install, update): administers
argocd app (sync, rollback, set, create, patch), flux (bootstrap, install, reconcile, suspend, resume, create), velero restore create: releases
argocd (app list, app history, cluster list, proj list), flux (get, check, logs), velero (backup, restore, schedule) get, istioctl proxy-status:
  does: queries
  safe: -A|--all-namespaces -n|--namespace=
  operands: text
eksctl, kops: {adds: {releases: create update upgrade scale drain rolling-update replace apply}}
talosctl: {adds: {destroys: reset, releases: apply-config upgrade upgrade-k8s reboot shutdown patch}}
