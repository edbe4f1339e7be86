# What a name says. A name is cut into its pieces first, so `db:dropAll` is `-db-drop-all-`. A guess only tightens.

# In a subcommand that the catalog does not know, or the name of an MCP tool.
destroying_verbs:
  - '*-delete-* -del- -drop-* *-drop- *-destroy-* *-wipe-* *-erase-* *-nuke-* *-truncate-* *-terminate-* *-obliterate-*'
  - '*-purge-*- *-*-purge- -teardown- -tear-down- *-flushall-* *-db-reset-* *-reset-db-* *-reset-database-* *-database-reset-*'
  - '*-migrate-fresh-* *-migrate-reset-* *-fixtures-load-* -remove-all-* -remove-repo*'
releasing_verbs: -deploy- -redeploy- -publish- -unpublish-

# A name like these only reads, whatever else it holds.
looking_names:
  - -get-* -list-* -read-* -search-* -find-* -show-* -view-* -describe-* -query-* -fetch-* -stat-* -info-* -check-* -count-*
  - -directory-tree- -grep-* -glob-* -lookup-* -inspect-* -analy* -drag-* -browser-drag* -browser-drop-

# The words after one of these are its objects, and no further subcommands.
plain_verbs:
  - list ls get show view describe status info inspect logs search find query check test build run start stop restart lint
  - format fmt add create new init set update upgrade install sync fetch pull push import export generate help diff validate

# An offer's prefix may also end with one of these.
other_verbs:
  - switch checkout compile render convert transform open close edit watch serve dev scan analyze analyse audit verify evaluate
  - eval benchmark bench score optimize explain preview print dump download index match parse plan doctor version whoami log
  - tail ps top count compare clone commit merge rebase review comment register save load ping snapshot screenshot navigate
  - click fill wait trace profile report summarize train predict setup configure complete ready done

# In the name of a task, a script, or a script's subcommand.
destroying_tasks:
  - '*-drop-* *-destroy-* *-delete-* *-wipe-* *-nuke-* *-purge-* *-truncate-* *-teardown-* *-erase-* *-flush-* *-dropdb-*'
  - '*-db-reset-* *-reset-db-* *-resetdb-* *-database-reset-* *-reset-database-* *-ecto-reset-* *-migrate-reset-* *-migrate-fresh-*'
  - '*-migrate-refresh-* *-migrate-down-* *-migrate-redo-* *-migration-revert-* *-rollback-* *-downgrade-* *-db-schema-load-*'
  - '*-db-setup-* *-db-clean-* *-db-restore-* *-seed-replant-* *-fixtures-load-* *-flyway-clean-* *-db-fresh-*'
releasing_tasks:
  - '*-deploy-* *-redeploy-* *-undeploy-* *-publish-* *-unpublish-* -ship-* -promote-* -upload-* *-upload- -jib- -jib-build- -boot-build-image-'
  - -release- -release-* *-close-and-release-* *-release-staging-* -do-release- -cut-release-
  - -create-release- -semantic-release- -make-release- -ci-release- -gh-release- *-prod-migrate- *-migrate-prod* -apply- -tf-apply-
  - -terraform-apply- -infra-apply-
sharing_tasks: '-push-* *-push- -send-* -notify-* -announce-*'
# These may reach beyond the project, or into its data.
unclear_tasks:
  - -install- -install-global* -uninstall-* *-global-* -link- -switch- -bootstrap- -provision-* -reset- -restore-* -backup-* -login-
  - '*-migrate-* *-seed-* -db-* *-prod- -prod-* *-production- -staging-* -ssh-* -secrets-* -kill-* -sudo-* *-system-* *-remote-*'
# A task that starts like this only checks or builds, whatever it is about.
checking_tasks:
  - -test-*[!y]- -tests-* -spec-* -lint-* -check-* -verify-* -validate-* -bench-* -build-prod- -build-production- -build-staging-
  - -release-build-* -release-notes-* -release-check-* -release-dry-* -release-local-* -db-generate- *-migrate-status- *-migrate-check- -install-dist- -pre-push- *-test- *-spec-

# Among the words of a statement for a database.
destroying_statements:
  - '*-drop-table-* *-drop-database-* *-drop-schema-* *-drop-keyspace-* *-drop-column-* *-drop-user-* *-drop-role-* *-drop-owned-*'
  - '*-drop-view-* *-drop-materialized-* *-drop-partition-* *-drop-extension-* *-drop-type-* *-drop-measurement-* *-truncate-*'
  - '*-delete-from-* *-detach-delete-* *-update-*-set-* *-flushall-* *-flushdb-* *-dropdatabase-* -db-*-drop-* *-db-*-drop-'
  - '*-deletemany-* *-deleteone-* *-updatemany-* *-db-*-remove-* *-shutdown- -del- -del-* -unlink- -drop- -config-set-*'

# A long flag with such a name may run or load something, so `--*` in an entry does not stand for it.
running_flags:
  - '*exec* *cmd* *command* *shell* *-run-* *runner* *launch* *plugin* *wrap* *require* *import-* *load* *eval* *program* *-bin-*'
  - '*binary* *-tool* *python* *editor* *pager* *script* *hook* *preprocess* *compiler* *linker* *interpreter* *-with-* *init*'
  - '*registry* *index* *-url* *-host* *server* *proxy* *token* *password* *-record-* *-pdb* *pastebin* *-scan-* *-ext* *config*'

# A PowerShell command whose name starts with one of these and a dash is a cmdlet, and ignores case.
cmdlet_verbs:
  - add clear close compare compress connect convert convertfrom convertto copy disable disconnect enable enter exit expand export find
  - foreach format get grant group import initialize install invoke join measure mount move new out publish read receive register remove
  - rename reset resolve restart restore revoke save select send set show sort split start stop test uninstall unregister update wait write
