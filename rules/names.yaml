# Starts of commands that stand for one another. The spellings of one subcommand are in the catalog.

# These certainly run the same thing, so an allow sees them too.
equivalent:
  - python = python3
  - pip = pip3
  - docker compose = docker-compose
  - npm test = npm run test
  - npm start = npm run start
  - npm stop = npm run stop
  - npm restart = npm run restart
  - pnpm test = pnpm run test
  - yarn test = yarn run test
  - php artisan = ./artisan = php ./artisan
  - php bin/console = bin/console = ./bin/console
  - python manage.py = python3 manage.py = ./manage.py
  - bin/rails = ./bin/rails

# Only a deny or ask sees these.
also_denied_as:
  - php artisan = artisan
  - python manage.py = manage.py = django-admin
  - php bin/console = console
  - gradle = gradlew
  - mvn = mvnw
  - docker rm = docker container rm
  - docker run = docker container run
  - docker exec = docker container exec
  - docker kill = docker container kill
  - docker stop = docker container stop
  - docker cp = docker container cp
  - docker rmi = docker image rm
  - docker push = docker image push
  - docker pull = docker image pull
  - docker build = docker image build = docker buildx build
  - docker compose = podman-compose
  - pip = uv pip
  - npx = npm exec
  - apt = apt-get
  - rake = rails
