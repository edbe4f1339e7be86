# Databases, queues, and the tools that migrate them.
psql, mysql, mariadb, duckdb, redis-cli, valkey-cli, mongosh, mongo, pgcli, mycli, litecli, usql, sqlcmd, sqlplus, cqlsh:
  &client
  effect: risky
  code: -c|--command= -e|--execute= --eval=
  about: --version
  traits: [interactive, database]
clickhouse, clickhouse-client, cockroach sql, cypher-shell, influx, snowsql, snow sql, trino, turso db shell, pscale shell, sqlite-utils: *client
sqlite3:
  style: words
  language: sqlite
  effect: read-only
  safe: -readonly -header -noheader -column -csv -json -line -list -markdown -table -box -batch -bail -separator= -nullvalue=
  code: -cmd= -init=
  about: -version --version
  known_operands: file:*
  operands: read inline
  when: {'#0 #1': {does: unknown, effect: risky}}
  traits: [interactive, database]
dropdb, dropuser, pg_dropcluster, pg_resetwal, mongorestore, myloader: destroys
pg_restore: {adds: {destroys: -c|--clean}, offer: exact}
createdb, pg_dump, mysqldump, mongodump, mongoexport: {offer: exact}
pg_dumpall: exposes
createuser: administers
mongoimport: {adds: {destroys: --drop}}
mysqladmin: {adds: {destroys: drop, administers: shutdown kill password}}
pg_isready: {does: queries, safe: -q -p= -U= -t=, operands: none}
kafka-topics, kafka-topics.sh, kafka-consumer-groups, kafka-consumer-groups.sh: {adds: {destroys: --delete --reset-offsets, releases: --create --alter}}
rabbitmqadmin: {adds: {destroys: purge delete}}
kafka-delete-records, kafka-delete-records.sh, celery purge, nats stream (rm, purge), rabbitmqctl (reset, force_reset, purge_queue): destroys

prisma (generate, format, validate), drizzle-kit (generate, check), sqlc (generate, vet), sqlfluff (lint, fix, format), dbt (compile, parse, deps):
  does: builds
  safe: --*
  operands: input
prisma migrate reset, drizzle-kit drop: destroys
prisma db push, drizzle-kit push: {adds: {destroys: --force-reset --accept-data-loss --force}}
prisma migrate deploy: releases
prisma db execute: {effect: risky, traits: [database]}
prisma (migrate dev, migrate status, migrate diff, db pull, db seed, studio): {}
alembic, flask db, aerich, yoyo: {known: -c|--config= -n|--name= -x=, adds: {destroys: downgrade rollback}}
knex, sequelize|sequelize-cli, typeorm, mikro-orm, node-pg-migrate, db-migrate:
  adds: {destroys: '*:rollback *:down *:undo* *:revert *:drop *:fresh schema:sync down reset'}
flyway: {style: words, adds: {destroys: clean undo}}
liquibase: {adds: {destroys: drop-all dropall rollback*}}
goose, dbmate, migrate, sqitch, atlas, sqlx, diesel, sea-orm-cli, refinery:
  adds: {destroys: down down-to drop reset redo revert rollback fresh refresh clean, releases: apply deploy}
dbt (run, build, seed, snapshot, run-operation): {adds: {destroys: --full-refresh}}
