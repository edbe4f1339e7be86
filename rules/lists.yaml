# Lists of globs that hold for every program and tool.

# An allow sees past these folders in a program's path.
system_folders: /bin /usr/bin /sbin /usr/sbin /usr/local/bin /opt/homebrew/bin /usr/local/go/bin

# An allow sees past these assignments.
harmless_assignments:
  - CI=* NO_COLOR=* FORCE_COLOR=* CLICOLOR=* CLICOLOR_FORCE=* COLORTERM=* COLUMNS=* LINES=* TZ=* TERM=dumb TERM=xterm*
  - LANG=* LANGUAGE=* LC_ALL=* LC_COLLATE=* LC_CTYPE=* LC_MESSAGES=* LC_NUMERIC=* LC_TIME=*
  - RUST_LOG=* RUST_BACKTRACE=* CARGO_TERM_COLOR=* CARGO_INCREMENTAL=* NODE_ENV=* NODE_NO_WARNINGS=* DEBUG=* LOG_LEVEL=*
  - PYTHONUNBUFFERED=* PYTHONDONTWRITEBYTECODE=* PYTHONIOENCODING=* PYTHONHASHSEED=* PYTHONUTF8=*
  - GOOS=* GOARCH=* CGO_ENABLED=* GO111MODULE=* GOMAXPROCS=* DEBIAN_FRONTEND=* MSYS_NO_PATHCONV=*
  - PAGER=cat PAGER= GIT_PAGER=cat GIT_PAGER= GH_PAGER=cat GH_PAGER= AWS_PAGER= GIT_EDITOR=true EDITOR=true
  - GIT_TERMINAL_PROMPT=0 GIT_OPTIONAL_LOCKS=0 GH_PROMPT_DISABLED=*

# Setting one of these can change a later command even without `export`, so the assignment needs cover.
# So does setting any variable that the gate's own environment holds.
influential_variables:
  - PATH path cdpath fpath manpath mailpath module_path fignore FIGNORE psvar PSVAR watch WATCH signals status pipestatus TMPPREFIX
  - '*PATH IFS HOME *_HOME PWD OLDPWD ENV SHELL SHELLOPTS BASH* ZDOTDIR GLOBIGNORE EXECIGNORE'
  - POSIXLY_CORRECT PROMPT_COMMAND TMPDIR EPOCH* _
  - LD_* DYLD_* GIT_* GH_* SSH_* XDG_* AWS_* DOCKER_* KUBE* CARGO_* RUST* PYTHON* NODE_* NPM_* npm_* PERL* RUBY* JAVA_*
  - GOFLAGS GOROOT GOPROXY GOENV GOTOOLCHAIN CC CXX *PAGER *EDITOR VISUAL BROWSER LESS* *_OPTIONS *_OPTS *_CONFIG
  - '*_PROXY *_proxy HIST* CALLGATE_* USER_APPROVALS_PATH APPROVAL_LEDGER ALLOW_AUTONOMOUS'

# Variables, and Git's settings in lower case, whose value is a command. Denies and asks look inside them.
command_settings:
  - '*PAGER *EDITOR VISUAL BROWSER *_ASKPASS PROMPT_COMMAND GIT_SSH GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND'
  - core.pager core.editor core.sshcommand core.fsmonitor core.askpass pager.* sequence.editor credential.helper
  - diff.external diff.*.command diff.*.textconv filter.* merge.*.driver gpg.program

# Settings whose value stands for a subcommand or, after `!`, for a shell line.
alias_settings: alias.*

# Bash or zsh evaluates what is assigned to these as arithmetic.
numeric_variables:
  - RANDOM SRANDOM SECONDS OPTIND HISTCMD COLUMNS LINES HISTSIZE SAVEHIST KEYTIMEOUT LISTMAX MAILCHECK LOGCHECK SHLVL
  - FUNCNEST ERRNO TRY_BLOCK_* ZLE_RPROMPT_INDENT BASHPID

# Bash or zsh keeps its own state in these, evaluates them, or refuses to set them. Assigning one is doubt.
shell_variables:
  - PS[0-4] PROMPT PROMPT[2-4] prompt SPROMPT BASH_CMDS BASH_ALIASES BASH_ARG* BASH_LINENO BASH_SOURCE BASH_VERSINFO BASHOPTS SHELLOPTS
  - UID EUID GID EGID PPID USERNAME LINENO ARGC ARGV0 STTY TTYIDLE ZSH_* zsh_* HISTCHARS histchars KEYBOARD_HACK NULLCMD READNULLCMD
  - argv aliases galiases saliases builtins commands dirstack dis_* functions functions_source func*trace funcstack history
  - historywords jobdirs jobstates jobtexts keymaps modules nameddirs options parameters patchars reswords termcap terminfo
  - userdirs usergroups widgets *_functions DIRSTACK GROUPS FUNCNAME PIPESTATUS

# The shell calls functions of these names by itself.
hook_functions: command_not_found_handle* chpwd precmd preexec periodic zshexit zshaddhistory zsh_directory_name TRAP*

# `set -o` with one of these changes no later command's meaning, or changes it in a way that the gate follows.
plain_shell_options: errexit nounset pipefail xtrace verbose errtrace noclobber noglob allexport

# Opening one of these touches no file.
free_paths: /dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/zero /dev/random /dev/urandom /dev/fd/[0-9] /dev/fd/[0-9][0-9]

# Programs whose names are also everyday subcommands: `tool test` is not handed the program `test`.
common_subcommands:
  - test install diff sync link unlink set unset export source read env type file find sort split join help time wait
  - kill stat top tree watch format open history hash local eval exec patch date id strings script service task
  - pass secret security defaults log reset clear size print enable disable mount halt at more less make go code serve
  - limit jobs users groups host free last tar zip cut fmt expand fold paste bundle swift spring console meson knex generate
  - migrate schema default next

# With these subcommands an unknown program probably runs code or destroys, so only the exact command is offered.
open_subcommands: eval exec execute run shell sh ssh rm remove delete destroy drop purge wipe

# Fields of any tool that never go into a rule or the ledger.
volatile_fields:
  - body content contents headers timeout timeout_ms description data text message prompt instruction justification
  - old_string new_string old_str new_str file_text new_source edits todos plan env
  - oldString newString newCode

# Tools through which a host talks to the person. A hook never answers for them.
dialog_tools: askuserquestion exitplanmode enterplanmode ask_user exit_plan_mode enter_plan_mode request_user_input*
  request_permissions send_message_to_user_async question

# Variables that move files, as USUAL=VARIABLE/REST. Each guard and caution on a path that starts the usual way also
# holds where the variable puts it.
moved_paths:
  - ~/.claude/=CLAUDE_CONFIG_DIR/ ~/.claude.json=CLAUDE_CONFIG_DIR/.claude.json ~/.codex/=CODEX_HOME/
  - ~/.gemini/=GEMINI_CLI_HOME/.gemini/ ~/.copilot/=COPILOT_HOME/ ~/.config/opencode/=OPENCODE_CONFIG_DIR/
  - ~/.config/opencode/config.json=OPENCODE_CONFIG ~/.cursor/=CURSOR_CONFIG_DIR/
  - ~/.config/=XDG_CONFIG_HOME/ ~/.local/share/=XDG_DATA_HOME/ ~/.cache/=XDG_CACHE_HOME/ ~/.z=ZDOTDIR/.z
  - ~/.gitconfig=GIT_CONFIG_GLOBAL ~/.gitconfig=GIT_CONFIG_SYSTEM ~/.config/gh/=GH_CONFIG_DIR/ ~/.config/glab-cli/=GLAB_CONFIG_DIR/
  - ~/.gnupg/=GNUPGHOME/ ~/.password-store/=PASSWORD_STORE_DIR/ ~/.docker/=DOCKER_CONFIG/ ~/.cargo/=CARGO_HOME/
  - ~/.gradle/=GRADLE_USER_HOME/ ~/.composer/=COMPOSER_HOME/ ~/.cache/huggingface/=HF_HOME/ ~/.pulumi/=PULUMI_HOME/
  - ~/.config/gcloud/=CLOUDSDK_CONFIG/ ~/.azure/=AZURE_CONFIG_DIR/ ~/.aws/credentials=AWS_SHARED_CREDENTIALS_FILE
  - ~/.kube/config=KUBECONFIG ~/.npmrc=NPM_CONFIG_USERCONFIG ~/.netrc=NETRC ~/.pgpass=PGPASSFILE

# Tools that read only the names of files.
listing_tools: glob ls list list_directory list_dir file_search

# A build with one of these set is not vouched for, beside the influential ones.
build_variables: '*FLAGS AR AS LD CPP MAKE* *_WRAPPER *_RUNNER *_COMMAND *_CMD *_BIN *_EXE* *_PLUGINS *_ADDOPTS PIP_* UV_*INDEX* BUNDLE_*'

# A build with one of these set still builds, as long as the value stays in the project or a temporary folder.
project_path_variables:
  - PYTHONPATH MYPYPATH NODE_PATH CARGO_TARGET_DIR TMPDIR RUST_TEST_* RUST_MIN_STACK PYTHONWARNINGS PYTHONFAULTHANDLER
  - XDG_CACHE_HOME

# Folders in which a project keeps the tools that it depends on.
tool_folders: '*/.venv/bin */venv/bin */env/bin */node_modules/.bin */vendor/bin */.tox/*/bin'

# Where a launcher such as `npx` finds the tool or the package `{}` without fetching it.
installed_tools: node_modules/.bin/{} node_modules/{}/package.json

# Variables that hold a secret although their names do not say so: addresses with a password in them.
connection_variables:
  - '*DATABASE_UR[LI]* DB_UR[LI] *_DB_UR[LI] *REDIS*_UR[LI] *MONGO*_UR[LI] *POSTGRES*_UR[LI] *MYSQL*_UR[LI] *AMQP_UR[LI] *RABBITMQ_UR[LI]'
  - '*BROKER_UR[LI] *SMTP_UR[LI] *JDBC*_UR[LI] DIRECT_URL CLOUDINARY_URL *WEBHOOK*_UR[LI] *_WEBHOOK *CONNECTION_STRING* *_DSN'

# A launcher such as `uv run` takes a name like these for a file of the project.
script_files: '*.py *.js *.mjs *.cjs *.ts *.rb *.sh'

# Removing one of these loses nothing: a build or an install makes it again. The second kind counts only outside
# a folder of sources.
cache_folders:
  - node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .hypothesis .venv *.egg-info .eggs .next .nuxt
  - .svelte-kit .turbo .parcel-cache .vite .astro .docusaurus .angular .expo .nyc_output .gradle .dart_tool .build _build
  - .stack-work dist-newstyle .zig-cache zig-out DerivedData CMakeFiles cmake-build-* .sass-cache .ipynb_checkpoints
build_folders: target dist build out obj coverage htmlcov venv .cache .output storybook-static playwright-report test-results Pods
source_folders: src lib app internal pkg cmd docs test tests scripts tools
scratch_files: '*.pyc *.pyo *.o *.class *.log *.tmp *.orig *.rej *.profraw *.tsbuildinfo .DS_Store .coverage .coverage.*'

local_hosts: localhost 127.0.0.1 0.0.0.0 *.localhost

# An offer keeps these, even for a program that the catalog does not know.
rehearsal_flags: --dry-run --dry-run=* --dryrun --dry --noop --no-op --check --what-if --preview --simulate --pretend --help

# By the pieces of its name, a field of an unknown tool that holds a command, or a path.
command_fields: -command- -commands- -cmd- -shell-command- -command-line- -argv-
path_fields: '*path* *-file- *-files- *filename* *-file-name- *-dir- *directory* *-folder- -source- -destination- -dest- -dst- -src-'

# Tools whose `pattern` is text to search for, and not a glob for names.
text_search_tools: '*grep*'

# In a command that runs another for each file: placeholders besides `{}`, and the flags that run it in the file's folder.
file_placeholders: '{/} {//} {.} {/.}'
in_folder_flags: '*dir'

# With one of these, a copy or move replaces its destination although that is a folder.
replacing_flags: -T

# A flag with such a name may undo a rehearsal, as `--no-dry-run` does.
rehearsal_names: '*dry*'

# A build setting with such a value may point at a live system.
live_values: prod*

# Flags and variables that point Git at another repository.
repository_settings: GIT_DIR=* GIT_COMMON_DIR=* --git-dir*

# With the first kind a push may update any branch. With the second it updates only the branches that it names.
any_branch_flags: --all --mirror --repo
tags_only_flags: --tags

# Editors that open a line as FILE:LINE and not as +LINE FILE, with the flag that they need for it.
editors_with_a_line_after_the_name: code=--goto code-insiders=--goto codium=--goto cursor=--goto subl zed hx helix

# `npm:test` is short for a task, among the lines of a program such as `concurrently`.
task_shorthands: npm pnpm yarn bun

# In Claude Code, a rule such as `Bash(timeout:600)` speaks of one of these fields, and not of a command.
claudes_shell_fields: run_in_background dangerouslyDisableSandbox timeout description

# With one of these on its command line, the agent approves calls by itself.
geminis_approving_words: --yolo -y yolo --approval-mode=yolo --yolo=true
geminis_editing_words: auto_edit --approval-mode=auto_edit
copilots_approving_words: --allow-all --allow-all-tools --yolo --autopilot --mode=autopilot autopilot
