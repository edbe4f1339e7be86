# Lists of globs that hold for every program and tool.

# An allow sees past these folders in a program's path.
system_folders: /bin /usr/bin /sbin /usr/sbin /usr/local/bin /opt/homebrew/bin

# These read bash's syntax. Any other program is taken to hand its line to a plain `sh`.
bash_like_shells: bash zsh ksh mksh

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
  - PATH path cdpath fpath *PATH IFS HOME *_HOME PWD OLDPWD ENV SHELL SHELLOPTS BASH* ZDOTDIR GLOBIGNORE EXECIGNORE
  - POSIXLY_CORRECT PROMPT_COMMAND TMPDIR UID EUID PPID GROUPS FUNCNAME PIPESTATUS DIRSTACK LINENO EPOCH* _
  - LD_* DYLD_* GIT_* GH_* SSH_* XDG_* AWS_* DOCKER_* KUBE* CARGO_* RUST* PYTHON* NODE_* NPM_* npm_* PERL* RUBY* JAVA_*
  - GOFLAGS GOROOT GOPROXY GOENV GOTOOLCHAIN CC CXX *PAGER *EDITOR VISUAL BROWSER LESS* *_OPTIONS *_OPTS *_CONFIG
  - '*_PROXY *_proxy HIST* NULLCMD READNULLCMD CALLGATE_* USER_APPROVALS_PATH APPROVAL_LEDGER ALLOW_AUTONOMOUS'

# Variables, and Git's settings in lower case, whose value is a command. Denies and asks look inside them.
command_settings:
  - '*PAGER *EDITOR VISUAL BROWSER *_ASKPASS PROMPT_COMMAND GIT_SSH GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND'
  - core.pager core.editor core.sshcommand core.fsmonitor core.askpass pager.* sequence.editor credential.helper
  - diff.external diff.*.command diff.*.textconv filter.* merge.*.driver gpg.program

# Settings whose value stands for a subcommand or, after `!`, for a shell line.
alias_settings: alias.*

# The shell evaluates what is assigned to these.
evaluated_variables: PS[0-4] RANDOM SRANDOM SECONDS OPTIND HISTCMD BASH_CMDS BASH_ALIASES

# Opening one of these touches no file.
free_paths: /dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/zero /dev/random /dev/urandom /dev/fd/[0-9] /dev/fd/[0-9][0-9]

# Programs whose names are also everyday subcommands: `tool test` is not handed the program `test`.
common_subcommands:
  - test install diff sync link unlink set unset export source read env type file find sort split join help time wait
  - kill stat top tree watch format open history hash local eval exec patch date id strings script service task

# With these subcommands an unknown program probably runs code or destroys, so only the exact command is offered.
open_subcommands: eval exec execute run shell sh ssh rm remove delete destroy drop purge wipe

# Fields of any tool that never go into a rule or the ledger.
volatile_fields:
  - body content contents headers timeout timeout_ms description data text message prompt instruction justification
  - old_string new_string old_str new_str file_text new_source edits todos plan env

# Tools through which a host talks to the person. A hook never answers for them.
dialog_tools: askuserquestion exitplanmode enterplanmode ask_user exit_plan_mode enter_plan_mode request_user_input request_permissions
