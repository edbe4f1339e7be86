# Containers and virtual machines. Reading a container's environment is not read-only.
_exec: &exec
  does: reads
  effect: risky
  place: docker
  style: posix
  safe: -i|--interactive -t|--tty -T|--no-TTY -u|--user= --index=
  known: -e|--env= --env-file= -d|--detach --privileged -w|--workdir=
  operands: place command
_builds: &builds {does: builds, safe: -d|--detach -q|--quiet -t|--timeout= -V --build --no-cache --pull=? --wait --remove-orphans --force-recreate --no-deps --progress=, operands: text}

docker|podman|nerdctl: {known: -H|--host= -c|--context= --config= -l|--log-level=, about: --version -v --help}
docker (ps, images, container ls|ps|list, system df), docker (image, volume, network, context, service, stack, node, buildx, plugin, secret) ls|list:
  does: queries
  safe: -a|--all -q|--quiet -f|--filter= --format= -n|--last= -l|--latest -s|--size --no-trunc --digests -v
  operands: text
docker (version, info, port, stats, diff, search, system info, context show, buildx version, service ps, stack ps, stack services), docker (volume, network) inspect:
  does: queries
  safe: -f|--format= --no-stream -a|--all
  operands: text
docker top: {does: queries, operands: text none}
docker (logs, container logs, service logs, compose logs), docker-compose logs:
  does: queries
  safe: -f|--follow -n|--tail= --since= --until= -t|--timestamps --no-color --no-log-prefix
  operands: text
docker (inspect, start, stop, restart, tag, container stop, image pull): {}
docker pull: installs
docker (build, image build, buildx build):
  does: builds
  safe: -t|--tag= --build-arg= --target= --platform= --no-cache --pull --load --progress= -q|--quiet --label= --rm
  loads: -f|--file=
  risky: --secret= --ssh= -o|--output=
  adds: {releases: --push}
  operands: input
docker (exec, container exec, compose exec), docker-compose exec: *exec
docker (run, create, container run):
  effect: risky
  place: docker
  style: posix
  known:
    - -v|--volume= -e|--env= --env-file= --mount= -i|--interactive -t|--tty -d|--detach -p|--publish= -w|--workdir= -u|--user= --name= --rm
    - --network|--net= --entrypoint= --platform= -P|--publish-all -m|--memory= --cpus= --gpus= --restart= -l|--label= -h|--hostname= --init
    - --add-host= --cap-add= --cap-drop= --device= --pull= --read-only --security-opt= --shm-size= --tmpfs= --ulimit= --ipc= --dns= --link=
    - --volumes-from= --expose= --health-cmd= --health-interval= --health-timeout= --health-retries= --log-driver= --log-opt= --userns=
    - --group-add= --memory-swap= --pids-limit= --cidfile= --runtime= --sysctl= --stop-timeout= --network-alias= -a|--attach= -q|--quiet
  operands: place command
  adds: {administers: '--privileged --pid=host -v|--volume=/:*,/etc*,*docker.sock*'}
(docker compose, docker-compose) run:
  <<: *exec
  does: unknown
  known: -v|--volume= -e|--env= -d|--detach -p|--publish= -w|--workdir= --name= --rm --no-deps --build --entrypoint= --service-ports
docker (rm, container rm|remove): {effect: risky, known: -f|--force, adds: {destroys: -f|--force -v|--volumes}}
docker (rmi, image rm|remove, kill, container kill, cp, container cp, network rm|remove): {effect: risky, known: -f|--force -a|--all}
docker (system, image, container, volume, network, builder, buildx) prune, docker (volume, service, stack, secret, config, node) rm|remove|down, docker system reset:
  does: destroys
  known: -f|--force -a|--all
docker (push, image push, manifest push, compose push, stack deploy|up, service create, service update, service scale, service rollback): releases
docker (login, logout, context use, plugin install, swarm init, swarm join, swarm leave): administers
docker swarm join-token: exposes
docker compose, docker-compose|podman-compose: {safe: -p|--project-name= --profile= --env-file=, loads: -f|--file=, about: --version, traits: [shares-flags]}
(docker compose, docker-compose) (ps, ls, images, version, top, port):
  does: queries
  safe: -a|--all -q|--quiet --format= --services --status=
  operands: text
(docker compose, docker-compose) (up, build, start, stop, restart, pull): {<<: *builds, adds: {releases: --push, destroys: -V|--renew-anon-volumes}}
(docker compose, docker-compose) down: {<<: *builds, adds: {destroys: -v|--volumes}, risky: --rmi=}
(docker compose, docker-compose) rm: {adds: {destroys: -v|--volumes}}
# Without -q it prints the values of the project's variables.
(docker compose, docker-compose) config:
  safe: -q|--quiet --services --volumes --profiles --images
  offer: exact
  when: {-q --services --volumes --profiles --images: {does: reads, effect: read-only, operands: text}}
skopeo (copy, sync), crane (push, copy|cp, tag), oras push, buildah push, ko (apply, publish), cosign sign: releases
hadolint, dockle: {does: builds, safe: --*, operands: input}

# Shells in virtual machines.
(multipass, lxc, incus) exec, distrobox enter: {does: unknown, effect: risky, place: device, operands: place command, traits: [command-after-dashes]}
limactl shell: {does: unknown, effect: risky, place: device, style: posix, known: --workdir=, operands: place command}
(minikube, colima) ssh: {does: unknown, effect: risky, place: device, known: -p|--profile= -n|--node=, operands: line}
vagrant ssh: {does: unknown, effect: risky, place: device, runs: -c|--command=}
devcontainer exec: {does: unknown, effect: risky, place: device, known: --workspace-folder= --container-id= --config=, operands: command}
vagrant (destroy, box remove, snapshot restore), virsh (destroy, undefine, vol-delete), multipass (delete, purge), lxc (delete, rm), incus (delete, rm): destroys
minikube delete, kind delete, k3d cluster delete, (colima, limactl, orb) delete, VBoxManage unregistervm, kubeadm reset, qm destroy, pct destroy: destroys
minikube status, kind get clusters, k3d cluster list, colima (status, list), multipass list, virsh list: {does: queries, safe: --all, operands: none}
kind get kubeconfig, k3d kubeconfig get: exposes
