# What flags mean across the programs that have them. Each word is a glob for one spelling.

# A search's pattern: how it is read, and when every line may be printed. Some of these lists also name programs.
basic_searches: grep zgrep git*grep
extended_pattern_flags: --extended-regexp --perl-regexp -E
fixed_pattern_flags: --fixed-strings -F -Q
any_case_searches: --ignore-case --smart-case -i ag
every_line_flags: --invert-match -v --passthru --file --null-data --encoding --pre --search-zip --files-without-match
listing_matches_flags: --files-with-matches

# What a walk passes over.
hidden_only_flags: --hidden --type
folder_excluding_flags: --exclude-dir
file_excluding_flags: --exclude
# In `find`: actions, which a later test does not narrow, and what makes a test count for nothing.
acting_flags: -print* -ls -fprint* -fls -exec* -ok* -delete
unfollowed_tests: -o -or ! -not ,

# With only these, a filter prints lines as it gets them.
line_keeping_flags:
  - --lines -[0-9]* --invert-match --ignore-case --extended-regexp --fixed-strings --regexp --word-regexp --line-regexp
  - --unique --reverse --version-sort --numeric-sort --stable --key --field-separator

# With only these, a program that prints a number or a commit's id prints nothing else.
number_flags: -C --no-pager --short --verify --quiet --fork-point --utc --date
number_formats: +%s +%s%N +%s%3N +%Y +%Y%m%d +%Y%m%d%H%M +%Y%m%d%H%M%S +%H%M%S
id_filters: '.[[]0].databaseId .[[]0].number .databaseId .number'

# With one of these, `git add` tracks no new file.
tracked_only_flags: --update --dry-run

# Where a command shares.
tag_flags: --tags --follow-tags --mirror
repository_flags: --repo

# Tasks and launchers.
every_workspace_flags: --recursive --workspaces
no_fetch_flags: --no --no-install --offline

# Their value is prose, in which backticks are rarely meant to run.
prose_flags: -m -am -qm --message -t --title -b --body -n --notes --description --subject --comment

# `--*` in an entry does not stand for a long flag whose name, cut into pieces, fits one of these. Such a flag may
# empty a folder, or open the machine to others.
overreaching_flags:
  - '-clear- -clean- -clean-* *-empty-* -force-clean-* *-dest-dir- -destination- -site-dir- -overwrite-* *provisioning*'
  - '*tunnel* -inspect* -public- -share* -expose* -listen- -bind-* -address- -lan- -user- -root-'

# They pick files by one of ripgrep's types, or change what a type means.
file_type_flags: -t --type
type_changing_flags: --type-add --type-clear --iglob --glob-case-insensitive
