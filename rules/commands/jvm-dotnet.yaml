# Java, Kotlin, Scala, Clojure and .NET.
_builds: &builds {does: builds, safe: --* -v -q, operands: input}

java: {does: builds, style: words, safe: -jar -ea -cp|-classpath=, about: -version --version, operands: script}
javac, kotlinc, scalac: {<<: *builds, style: words, safe: -cp|-classpath= -d= -g -source= -target= -release=, known_operands: '@*', about: -version --version}
gradle, gradlew:
  does: builds
  safe: --* -q -i -s -S -x= -P= -D= --tests= --configuration= --rerun-tasks --no-configuration-cache
  known: -D=*java.home*,*jvmargs* -I|--init-script= -b= -c=
  chdir: -p|--project-dir=
  rehearses: -m|--dry-run
  operands: task
  offer: task
  traits: [loads-project]
mvn, mvnw:
  does: builds
  safe: --* -q -B -e -X -U -o -N -T= -P= -D= -pl= -am -amd -ntp -fae
  known: -D=exec.*,*executable*,maven.ext* -s|--settings= -gs=
  loads: -f|--file=
  # A goal with a group in front of it names a plugin to fetch.
  adds: {installs: '*.*:*:*', unknown: 'exec:* dependency:get'}
  safe_operands: install
  operands: task
  offer: task
sbt, mill, ant, lein: {does: builds, operands: task, known_operands: 'eval* set* ;*', offer: task, traits: [loads-project]}
ktlint, detekt, scalafmt, google-java-format, checkstyle: {<<: *builds, safe: --* -F -i}
jshell, scala, groovy, clj, clojure: {effect: risky, traits: [interactive]}
sdk (install, default, uninstall): administers

dotnet: {about: --version --info --list-sdks --list-runtimes --help}
dotnet (build, test, run, restore, clean, format, pack, publish, watch, tool restore), msbuild:
  <<: *builds
  safe: --* -c|--configuration= -f|--framework= -r|--runtime= -v|--verbosity= -o|--output= -l|--logger= --filter=
  known: -s|--source=
  task: -t=
  known_operands: /p:* /property:* /l:* /logger:*
  adds: {releases: /t*:*publish* /t*:*deploy* /t*:*push*}
dotnet (list, sln list, tool list): {offer: prefix}
dotnet (add, package add), nuget install: installs
dotnet (tool install, tool update, workload install, dev-certs): {does: installs, adds: {administers: -g|--global --trust}}
dotnet nuget push, nuget push: releases
dotnet nuget delete, nuget delete, dotnet ef (database drop, migrations remove): destroys
dotnet ef database update: {adds: {destroys: '0'}}
dotnet user-secrets list: exposes
