# Words that are looked for in code, statements and tools' fields. A find only tightens a verdict.

# Inline code. These are plain words, and no globs.
removing_calls: rmtree rm_rf rm_r remove_dir remove_entry remove_entry_secure remove_tree rimraf rimrafSync emptyDirSync
# These remove a tree when their arguments say `recursive`.
maybe_removing_calls: rm rmSync rmdir rmdirSync remove removeSync unlink
# Code with one of these removes a folder of its own making.
scratch_words: mkdtemp TemporaryDirectory mktmpdir tempdir
shell_calls:
  - system popen Popen subprocess.run subprocess.call check_call check_output getoutput getstatusoutput
  - exec execSync execFile execFileSync spawn spawnSync shell_exec passthru proc_open capture2 capture3 system2 os.execute
backtick_languages: ruby perl php
environment_words: environ process.env Deno.env Bun.env ENV $_ENV getenv
environment_views: items values each each_pair to_h to_hash to_a inspect toObject
printing_words: print console. puts pp dump echo write say stringify
loading_words: dotenv Dotenv loadEnv exists is_file isfile
writing_words: >-
  'w' "w" 'wb' "wb" write_text write_bytes writeFile File.write file_put_contents unlink os.remove

# A word with one of these schemes names code that has to be fetched.
code_schemes: http https npm jsr git git+* github gitlab

# SQL, in lower case.
sql_starts: select with begin explain
sql_changing_words: insert update delete replace merge upsert drop truncate alter create grant revoke
# What `sqlite3` may be given and still only read. A statement's words are joined by `-`.
sqlite_queries: select-* with-* pragma-table_info(*) pragma-table_list pragma-index_list(*) pragma-foreign_key_list(*)
sqlite_looking_commands: .tables .table .schema .fullschema .indexes .indices .databases .headers .header .width
sqlite_reaching_out: writefile readfile edit fsdir load_extension zipfile* fts3_tokenizer sqlite_dbpage* eval

# Fields of an MCP tool that say what it does, and that hold a statement.
action_fields: action method operation
statement_fields: sql query statement statements queries
# By the pieces of a name.
searching_tools: '*-search-*'
releasing_tools: -deploy-* -redeploy-* -publish-* -unpublish-* -merge-pull-request- -create-release- -create-deployment-
reading_actions: '*-status- *-logs- *-log- *-history- *-summary-'
changing_actions: -post- -put- -patch- -create-* -update-* -add-* -set-* -edit-* -write-* -send-* -remove-* -close-* -merge-*

# A search tool's `output_mode` that prints no line.
summary_modes: files_with_matches count

# An offer for an API's endpoint leaves the text of these fields free.
free_text_fields: body title
