# Containers, clusters and cloud accounts. Reading a secret or a container's environment is not read-only.
docker|podman: {known: -H|--host= -c|--context= --config=, about: --version -v --help}
docker ps, docker images, docker container ls|ps|list, docker image ls|list, docker volume ls, docker network ls, docker context ls, docker system df:
  safe: -a|--all -q|--quiet -f|--filter= --format= -n|--last= -l|--latest -s|--size --no-trunc --digests -v
  operands: text
docker version, docker info, docker port, docker stats, docker diff: {safe: -f|--format= --no-stream -a|--all, operands: text}
docker logs, docker container logs, docker compose logs, docker-compose logs:
  safe: -f|--follow -n|--tail= --since= --until= -t|--timestamps --no-color --no-log-prefix
  operands: text
docker inspect, docker pull, docker start, docker stop, docker restart, docker tag: {}
docker build, docker buildx build: {known: -t|--tag= --build-arg= --target= --platform=, reads: -f|--file=, risky: --push --secret= --ssh= -o|--output=}
docker run, docker exec, docker create, docker container run, docker container exec, docker compose run, docker compose exec, docker-compose run, docker-compose exec:
  effect: risky
  known: -v|--volume= -e|--env= --env-file= --mount= -i|--interactive -t|--tty -d|--detach -p|--publish= -w|--workdir= -u|--user= --name= --rm
docker rm, docker rmi, docker kill, docker push, docker cp, docker login, docker system prune, docker image prune, docker container prune, docker container rm:
  effect: risky
  known: -f|--force -a|--all
docker volume rm, docker volume prune, docker network rm, docker image rm: {effect: risky, known: -f|--force -a|--all}
docker compose, docker-compose: {safe: -p|--project-name= --profile=, reads: -f|--file= --env-file=, about: --version}
docker compose ps, docker compose ls, docker compose images, docker compose version, docker-compose ps, docker-compose version:
  safe: -a|--all -q|--quiet --format= --services --status=
  operands: text
docker compose up, docker compose build, docker compose restart, docker-compose up, docker-compose build, docker-compose restart: {}
docker compose down, docker-compose down: {risky: -v|--volumes --rmi=}

kubectl|oc:
  safe: -n|--namespace= --context= -A|--all-namespaces -l|--selector= --request-timeout=
  known: --kubeconfig= -s|--server= --token= --as=
  about: --help
  traits: [shares-flags]
kubectl get, kubectl describe:
  safe: -o|--output= -w|--watch --show-labels --field-selector= --sort-by= --no-headers --ignore-not-found -L=
  known: -o|--output=*file*
  known_operands: '*[sS][eE][cC][rR][eE][tT]*'
  operands: text
kubectl logs: {safe: -f|--follow -c|--container= -p|--previous --tail= --since= --timestamps --all-containers --prefix, operands: text}
kubectl version, kubectl explain, kubectl api-resources, kubectl api-versions, kubectl top, kubectl events, kubectl auth can-i:
  safe: --client -o|--output= --recursive --containers --sort-by=
  operands: text
kubectl config current-context, kubectl config get-contexts, kubectl rollout status, kubectl rollout history: {safe: --timeout=, operands: text}
kubectl apply, kubectl create: {reads: -f|--filename=, known: -k|--kustomize= --dry-run=?, risky: --force --prune}
kubectl delete, kubectl drain, kubectl replace, kubectl exec, kubectl run, kubectl cp, kubectl debug, kubectl edit, kubectl patch:
  effect: risky
  known: -f|--filename= --all --force
helm: {safe: -n|--namespace= -A|--all-namespaces --kube-context= -o|--output=, about: --help, traits: [shares-flags]}
helm list|ls, helm history, helm version, helm repo list, helm search repo: {safe: -a|--all --short, operands: text}
helm install, helm upgrade, helm template: {reads: -f|--values=, risky: --force --post-renderer=}
helm uninstall|delete|del, helm rollback: {effect: risky}

terraform|tofu: {style: words, chdir: -chdir=, about: -version --version -help}
terraform version, terraform workspace list, terraform workspace show, terraform state list: {safe: -json, operands: text}
terraform fmt:
  effect: ordinary
  safe: -check -diff -recursive -no-color
  operands: text
  when: {-check: {effect: read-only}}
terraform init, terraform validate, terraform plan, terraform show, terraform output: {known: -var= -var-file= -target=}
terraform apply: {effect: risky, known: -auto-approve -var= -var-file= -target= -destroy}
terraform destroy, terraform import, terraform force-unlock, terraform state rm, terraform state mv, terraform state push, pulumi up, pulumi destroy:
  effect: risky
  known: -auto-approve -var= -var-file= -target=

aws:
  safe: --profile= --region= --output= --query= --no-cli-pager --no-paginate --max-items=
  known: --endpoint-url= --debug
  about: --version
  traits: [shares-flags]
aws sts get-caller-identity, aws s3 ls, aws configure list-profiles: {safe: --recursive --human-readable --summarize, operands: text}
aws ec2, aws ecr, aws eks, aws rds, aws iam, aws s3api, aws logs, aws cloudformation, aws dynamodb, aws sqs, aws sns, aws route53, aws cloudwatch:
  effect: read-only
  safe: --filters= --instance-ids= --bucket= --stack-name= --table-name= --log-group-name= --name= --role-name= --repository-name=
  known: --filters|--instance-ids|--bucket|--stack-name|--table-name|--log-group-name|--name|--role-name|--repository-name=*file*://*
  operands: other
  safe_operands: describe-* list-*
  risky_operands: delete-* terminate-* remove-* deregister-* purge-* create-access-key get-login-password
  offer: task
aws s3 cp, aws s3 sync, aws s3 mv, aws s3 rm, aws s3 rb, aws secretsmanager, aws ssm, aws configure: {effect: risky, known: --recursive --delete}
gcloud: {safe: --project= --format= --filter= --region= --zone= --limit=, about: --version, traits: [shares-flags]}
gcloud config list, gcloud auth list, gcloud projects list, gcloud projects describe, gcloud compute instances list, gcloud run services list, gcloud container clusters list, gcloud storage ls:
  operands: text
az: {safe: -o|--output= --query= -g|--resource-group= -n|--name= --subscription=, about: --version, traits: [shares-flags]}
az account show, az account list, az group list, az group show, az vm list, az aks list, az resource list: {operands: none}
# Their verb comes last, after any number of group names, so no prefix is safe to offer.
gcloud config, gcloud auth, gcloud projects, gcloud compute, gcloud compute instances, gcloud run, gcloud run services, gcloud container, gcloud container clusters, gcloud storage, gcloud sql, gcloud iam, gcloud secrets:
  offer: exact
az account, az group, az vm, az aks, az resource, az storage, az keyvault, az webapp: {offer: exact}
