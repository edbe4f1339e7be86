# Ruby, PHP, Elixir, Perl and other interpreters.
_builds: &builds {does: builds, safe: --* -v -q, operands: input}
_task: &task {does: builds, operands: task, offer: task, traits: [loads-project]}
_console: &console {effect: risky, traits: [interactive, database]}
_script: &script {does: builds, safe: -w, code: -e= -r=, about: --version -v, operands: script, traits: [interactive]}

ruby: {<<: *script, safe: -w -c -I=}
php: {<<: *script, safe: -l -d=memory_limit=*, about: --version -v -m --ini}
lua, luajit, Rscript, julia, elixir: *script
perl:
  <<: *script
  safe: -w -c -I=
  known: -n -p -a -l -0=? -i=? -F=
  suffix: -i=?
  code: -e= -E= -M=
  when: {-i: {operands: edit}}
irb, pry, iex, erl, R: {effect: risky, traits: [interactive]}

bundle|bundler: {does: builds, operands: none, about: --version -v}
bundle (install, update, check, lock, audit): {<<: *builds, safe: --* -j=}
bundle (list, show, info, outdated): {<<: *builds}
bundle exec: {does: builds, operands: command, traits: [launches]}
bundle add: installs
gem: {about: --version -v, traits: [abbreviates]}
gem (list, which, contents): {safe: -l|--local -a -i, operands: text}
gem (search, info): {does: queries, safe: -r|--remote -e -a, operands: text}
gem (install|i, uninstall, update, cleanup, signin), (rbenv, rvm) (install, global), cpan, cpanm, luarocks install, pecl install: administers
gem build: *builds
gem (push, owner): releases
gem yank: destroys
rake: {<<: *task, safe: -T=? -t -q -s -v --trace, code: -e= -p= -E= -r=}
rails: {<<: *task, safe: --* -p= -n= -v -b -g= -c=, adds: {exposes: 'credentials:show credentials:edit credentials:fetch credentials:diff encrypted:* secrets:show secret', installs: new plugin app:template app:update}, operands: task task input}
rails destroy|d: destroys
rails (console|c, runner|r, dbconsole|db): *console
rails (test|t, generate|g, routes): {<<: *builds, safe: --* -n= -v -b -f -g= -c=, traits: [loads-project]}
rspec, rubocop, standardrb, brakeman, cucumber, srb tc, jekyll (build, serve), hugo: {<<: *builds, safe: --* -a -A -b -q -f= -e= -t= -D, adds: {releases: deploy}}

composer: {about: --version -V, tasks_in: composer.json, traits: [abbreviates]}
composer (install|i, update|u, dump-autoload|dumpautoload, validate, remove, audit, show, outdated, why): {<<: *builds, safe: --* -n -o -W -q}
composer run-script|run: {does: builds, operands: task input, offer: task, tasks_in: composer.json}
composer (test, lint): {does: builds, operands: input, tasks_in: composer.json}
composer (require, create-project): installs
composer (global, self-update): administers
phpunit, pest, phpstan, psalm, php-cs-fixer, phpcs, phpcbf, pint, rector: {<<: *builds, loads: -c|--configuration=}
php artisan|./artisan, artisan, php bin/console|./bin/console, console, symfony console:
  does: unknown
  adds:
    destroys: 'db:wipe migrate:fresh migrate:reset migrate:refresh migrate:rollback *:drop *:fixtures:load d:d:d d:s:d d:f:l queue:clear queue:flush model:prune key:generate'
    exposes: 'config:show env:decrypt secrets:reveal --reveal debug:dotenv'
  operands: task input
  offer: task
  traits: [loads-project]
(php artisan, artisan) (test, route:list, migrate:status, about, list, view:clear, route:clear, config:clear, make:model, make:controller, make:migration, make:test):
  <<: *builds
  traits: [loads-project]
(php artisan, artisan) (tinker, db), wp (db query, eval): *console
wp (db reset, db clean, db import, site empty), drush (sql-drop, sql:drop, site-install, site:install): destroys

mix:
  <<: *task
  safe: --*
  code: -e|--eval=
  adds: {installs: archive.install escript.install igniter.install, exposes: phx.gen.secret, destroys: hex.retire, administers: local.* hex.user hex.config hex.organization hex.repo archive.uninstall, releases: hex.owner}
  safe_operands: release
  operands: task input
rebar3: *task
